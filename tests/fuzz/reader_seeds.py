"""Valid files for each reader, each after the byte that selects its options in readers.c."""

import json

from harness import SOURCE_DIR

MOVES = """\
robot,from,to,time,seconds,status,final,action
r1,A,B,2024-03-14T18:00:00Z,4.5,success,B,go
r1,B,C,2024-03-14T18:00:05+00:00,3,failed,B,door
r1,B,C,2024-03-14 18:00:09,0:00:03,success,C,door
"""
EPISODES = """\
{"key": "k", "nodes": ["A", "B"], "seconds": [1.5], "tags": ["day"], "rating": 2}
{"nodes": ["A", "B"], "actions": ["go", "door"], "ends_unknown": true, "start_time": 1710439200}
{"codes": [[1, 2], [2, 3]], "seconds": [0], "untimed_steps": [0]}
{"poses": [[1, 1], [2, 2.5]]}
"""
UNDATED = "run,step,node\n1,1,A\n1,2,B\n1,3,C\n2,1,C\n2,2,A\n"
LOGS = [
    (0, MOVES),
    (1, MOVES.replace("r1", "r2")),
    (0, EPISODES),
    (0, UNDATED),
    (0, '\ufeffnodes,seconds,tags\r\n"A,B,C","1,2",day\r\n"[""A"",""B""]",[3],\r\n'),
    (2, "date;time;node;seconds\n14.03.2024;18:00:00;A;0\n14.03.2024;18:00:02;B;1,5\n"),
    (3, "time\tnode\n45365.75\tA\n45365.7501\tB\n"),
    (4, "t,from,to,end_time\n0.5,A,B,1\n2,B,C,3\n"),
    (5, "time;path\n14 Mar 2024 18:00:00;A->B->C\n"),
]
POSES = "time,robot,x,y\n1710439200,r1,0,0\n1710439201,r1,0.9,0.9\n1710439202,r1,2,0.1\n"
TUM = "# t x y z\n1.0 0 0 0 0 0 0 1\n2.0 1 1 0 0 0 0 1\n3.0 2 0 0 0 0 0 1\n"
POSES_ON_FLOORS = '{"x": 1, "y": 1, "floor": "1"}\n{"x": 2.5, "y": 1, "floor": "1"}\n'
ARENA = """\
{"bounds": [0, 0, 10, 10], "walls": [{"x0": 5, "y0": 0, "x1": 5, "y1": 7}], "clearance": 0.1,
 "waypoints": [[1, 1]], "place_cell_count": 10}
"""


def vda_state(header, reached):
    ahead = list(enumerate("ABC"))[reached + 1 :]
    return {
        "headerId": header,
        "timestamp": f"2024-03-14T18:00:0{header}.5Z",
        "manufacturer": "acme",
        "serialNumber": "1",
        "orderId": "o",
        "lastNodeId": "ABC"[reached],
        "lastNodeSequenceId": 2 * reached,
        "nodeStates": [{"nodeId": n, "sequenceId": 2 * i, "released": True} for i, n in ahead],
        "edgeStates": [{"edgeId": n, "sequenceId": 2 * i - 1, "released": True} for i, n in ahead],
        "driving": bool(ahead),
        "paused": False,
        "operatingMode": "AUTOMATIC",
        "loads": [],
        "orderUpdateId": reached,
        "agvPosition": {"x": 3 * reached, "y": 0.5, "mapId": "hall", "positionInitialized": True},
        "actionStates": [
            {"actionId": str(header), "actionType": "pick", "actionStatus": "RUNNING"}
        ],
        "batteryState": {"charging": False},
        "safetyState": {"eStop": "NONE"},
    }


def vda_stream(reached, topic="", indent=None):
    states = [vda_state(header, index) for header, index in enumerate(reached)]
    return "".join(topic + json.dumps(state, indent=indent) + "\n" for state in states)


def seeds(*files):
    return [bytes([options]) + text.encode() for options, text in files]


def reader_seeds():
    """By target. A target is a reader's name, perhaps with a hyphen and a variant."""
    return {
        "log": seeds(*LOGS) + [b"\6" + MOVES.encode("utf-16-le")],
        "poses": seeds((0, POSES), (0, TUM), (3, POSES), (3, TUM)),
        "poses-cells": seeds((2, POSES), (1, TUM), (1, POSES_ON_FLOORS)),
        "vda5050": seeds(
            (0, vda_stream([0, 0, 1, 2])),
            (255, vda_stream([0, 2], topic="uagv/v2/acme/1/state ", indent=1)),
        ),
        **{
            f"map-{path.name}": seeds((0, path.read_text()))
            for path in sorted((SOURCE_DIR / "tests/e2e/maps").iterdir())
        },
        "attributes": seeds(
            (0, "node,attribute,value\nA,risk,0.5\nB,risk,\n"),
            (1, "node;risk;width\nA;1,5;2\n"),
            (1, '{"node": "A", "risk": 1e-3, "width": 2}\n'),
        ),
        "arena": seeds((0, ARENA)),
    }
