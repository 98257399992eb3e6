# Each function reads a zone's name as the Java parser that Pinot gives it to, and patterns are Joda's.
# The values are a running Pinot 1.5.1's.
clusters:
  main:
    tables:
      times: {columns: {ms: LONG}, rows: [[1710037800000]]}

steps:
  - query: >-
      SELECT dateTimeConvert(ms, '1:MILLISECONDS:EPOCH', '1:HOURS:SIMPLE_DATE_FORMAT:HH:mm tz(GMT+0700)', '1:MINUTES'),
      dateTimeConvert(ms, '1:MILLISECONDS:EPOCH', '1:HOURS:SIMPLE_DATE_FORMAT:HH:mm tz(CST)', '1:MINUTES'),
      dateTimeConvert(ms, '1:MILLISECONDS:EPOCH', '1:HOURS:SIMPLE_DATE_FORMAT:HH:mm tz(+07:00)', '1:MINUTES')
      FROM times
    rows: [["09:30", "20:30", "02:30"]]
  - query: >-
      SELECT hour(ms, 'GMT+07'),
      hour(ms, '-0330'),
      dateTrunc('day', ms, 'MILLISECONDS', 'asia/tokyo'),
      dateTrunc('day', ms, 'MILLISECONDS', 'UTC+7')
      FROM times
    rows: [[9, 23, 1709996400000, 1710003600000]]
  - query: >-
      SELECT dateTimeConvert(1719835200000, '1:MILLISECONDS:EPOCH', '1:HOURS:SIMPLE_DATE_FORMAT:HH:mm tz(EST)', '1:MINUTES'),
      hour(1719835200000, 'EST'),
      ms
      FROM times
    rows: [["08:00", 7, 1710037800000]]
  - query: >-
      SELECT toDateTime(ms, 'G C xxxx-ww-e D K k z ZZZ', 'America/Los_Angeles')
      FROM times
    rows: [["AD 20 2024-10-6 69 6 18 PST America/Los_Angeles"]]
  - query: >-
      SELECT fromDateTime('2024-10-7', 'xxxx-ww-e'),
      fromDateTime('02-29', 'MM-dd'),
      fromDateTime('2024 070 1 PDT', 'yyyy DDD K z'),
      fromDateTime('2024-03-10 02:30', 'yyyy-MM-dd HH:mm', 'America/Los_Angeles', -1),
      ms
      FROM times
    rows: [[1710028800000, 951782400000, 1710061200000, -1, 1710037800000]]
  - query: SELECT toDateTime(ms, 'zzzz') FROM times
    errors: [200]
    message: zzzz
  - query: SELECT hour(ms, 'PST') FROM times
    errors: [200]
    message: unknown time zone 'PST'
