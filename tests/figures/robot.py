"""A robot that keeps no state: it asks for one step at a time and takes it."""

from harness import pb


def follow_advice(client, trips, **fields):
    """The nodes visited on each (start, goal) trip, until the advice ends or leads back.

    The same request gets the same answer, so each is asked once, and a return is an endless loop.
    """
    next_node = {}
    unasked = set(trips)
    while unasked:
        questions = sorted(unasked, key=lambda trip: trip[::-1])
        requests = ({"node": node, "goals": [goal], **fields} for node, goal in questions)
        for trip, reply in zip(questions, client.pipeline("plan_step", requests)):
            next_node[trip] = reply.next_node if reply.status == pb.STATUS_MOVE else None
        onward = {(next_node[trip], trip[1]) for trip in questions if next_node[trip]}
        unasked = onward - next_node.keys()

    def follow(node, goal):
        path = [node]
        while path.count(node) == 1 and (node := next_node[node, goal]):
            path.append(node)
        return path

    return [follow(*trip) for trip in trips]


def drive(client, trips, **fields):
    """The same, with None where the robot does not arrive."""
    paths = follow_advice(client, trips, **fields)
    return [path if path[-1] == goal else None for path, (_, goal) in zip(paths, trips)]
