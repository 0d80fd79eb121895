building_name: tower
levels:
  L1:
    lanes:
    - [0, 1, {speed_limit: 0.4}]
    - [1, 2, {speed_limit: 0}]
    - [1, 2, {door_name: side}]
    vertices:
    - [0.0, 0.0, {name: 007}]
    - - 2.504
      - -0.001
      - {is_holding_point: true,
        name: ''}
    - [5.0, 0.0, &cabin {lift: east, name: ''}]
  L2:
    lanes:
    - [0, 1, {}]
    vertices:
    - [5.0, 0.0, *cabin]
    - [5.0, 8.0, {name: ward}]
  L3:
    lanes: []
    vertices:
    - [5.0, 0.0, {<<: *cabin, name: roof}]
