# Metadata that cannot be true prunes nothing, and moves no time boundary.
clusters:
  main:
    tables:
      events:
        columns: {id: INT, day: INT}
        time_column: day
        segments: 15
        rows: [[1, 20000], [1, 20000], [1, 20000], [1, 20000], [1, 20000], [1, 20000], [1, 20000],
               [1, 20000], [1, 20000], [1, 20000], [1, 20000], [1, 20000], [1, 20000], [1, 20000],
               [2, 20009]]
      clicks_OFFLINE:
        {columns: {day: INT}, time_column: day, segments: 2, rows: [[19990], [20001]]}
      clicks_REALTIME: {columns: {day: INT}, time_column: day, rows: [[20001], [20002]]}

steps:
  # A partition past the last.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_0
    data:
      id: events_0
      simpleFields:
        segment.partition.metadata: '{"columnPartitionMap":{"id":{"numPartitions":2,"partitions":[2],"functionName":"Modulo"}}}'
  # A negative one.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_1
    data:
      id: events_1
      simpleFields:
        segment.partition.metadata: '{"columnPartitionMap":{"id":{"numPartitions":2,"partitions":[-1],"functionName":"Modulo"}}}'
  # None at all.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_2
    data:
      id: events_2
      simpleFields:
        segment.partition.metadata: '{"columnPartitionMap":{"id":{"numPartitions":2,"partitions":[],"functionName":"Modulo"}}}'
  # No partitions to choose from.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_3
    data:
      id: events_3
      simpleFields:
        segment.partition.metadata: '{"columnPartitionMap":{"id":{"numPartitions":0,"partitions":[0],"functionName":"Modulo"}}}'
  # A function that Pinot lacks.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_4
    data:
      id: events_4
      simpleFields:
        segment.partition.metadata: '{"columnPartitionMap":{"id":{"numPartitions":2,"partitions":[0],"functionName":"Lottery"}}}'
  # A function with a config.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_5
    data:
      id: events_5
      simpleFields:
        segment.partition.metadata: '{"columnPartitionMap":{"id":{"numPartitions":2,"partitions":[0],"functionName":"Modulo","functionConfig":{"seed":"7"}}}}'
  # A start after the end.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_6
    data:
      id: events_6
      simpleFields:
        segment.start.time: '20003'
        segment.end.time: '20002'
        segment.time.unit: DAYS
  # Negative times.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_7
    data:
      id: events_7
      simpleFields:
        segment.start.time: '-9'
        segment.end.time: '-5'
        segment.time.unit: DAYS
  # Times of zero.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_8
    data:
      id: events_8
      simpleFields:
        segment.start.time: '0'
        segment.end.time: '0'
        segment.time.unit: DAYS
  # Milliseconds that are called days.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_9
    data:
      id: events_9
      simpleFields:
        segment.start.time: '1728000000000'
        segment.end.time: '1728000000000'
        segment.time.unit: DAYS
  # Days that are called milliseconds.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_10
    data:
      id: events_10
      simpleFields:
        segment.start.time: '20000'
        segment.end.time: '20000'
        segment.time.unit: MILLISECONDS
  # A unit that Java lacks.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_11
    data:
      id: events_11
      simpleFields:
        segment.start.time: '20005'
        segment.end.time: '20006'
        segment.time.unit: FORTNIGHTS
  # Times that are no numbers.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_12
    data:
      id: events_12
      simpleFields:
        segment.start.time: 'soon'
        segment.end.time: 'later'
        segment.time.unit: DAYS
  # No rows, it says.
  - znode: main/PROPERTYSTORE/SEGMENTS/events_OFFLINE/events_13
    data:
      id: events_13
      simpleFields:
        segment.start.time: '20005'
        segment.end.time: '20005'
        segment.time.unit: DAYS
        segment.total.docs: '0'
  - wait: 2s
  - query: SELECT COUNT(*) FROM events WHERE id = 1 AND day = 20000
    rows: [[14]]
    response: {numSegmentsPrunedByBroker: 1}

  # A boundary in the far future would hide every realtime row.
  - znode: main/PROPERTYSTORE/SEGMENTS/clicks_OFFLINE/clicks_0
    data:
      id: clicks_0
      simpleFields:
        segment.start.time: '19990'
        segment.end.time: '2000000'
        segment.time.unit: DAYS
  - wait: 2s
  - {query: SELECT COUNT(*) FROM clicks, rows: [[3]]}
  # So would the end of a range that runs backwards.
  - znode: main/PROPERTYSTORE/SEGMENTS/clicks_OFFLINE/clicks_0
    data:
      id: clicks_0
      simpleFields:
        segment.start.time: '20900'
        segment.end.time: '20800'
        segment.time.unit: DAYS
  - wait: 2s
  - {query: SELECT COUNT(*) FROM clicks, rows: [[3]]}
  # Or that of a segment which has a range and yet no rows.
  - znode: main/PROPERTYSTORE/SEGMENTS/clicks_OFFLINE/clicks_0
    data:
      id: clicks_0
      simpleFields:
        segment.start.time: '20800'
        segment.end.time: '20900'
        segment.time.unit: DAYS
        segment.total.docs: '0'
  - wait: 2s
  - {query: SELECT COUNT(*) FROM clicks, rows: [[3]]}
