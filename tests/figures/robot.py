"""A robot that keeps no state: it asks for one step at a time and takes it."""

from harness import pb


def drive(client, trips, **fields):
    """The nodes visited on each (start, goal) trip, or None where the robot does not arrive.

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
        path = []
        while node and node not in path:
            path.append(node)
            node = next_node[node, goal]
        return path if path[-1] == goal else None

    return [follow(*trip) for trip in trips]
