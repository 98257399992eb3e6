-- For wrk. Its arguments: the body to post, the mean pause of a connection in ms, and texts that
-- every response must hold.
local threads, wanted = {}, {}
wrong = 0

function setup(thread) table.insert(threads, thread) end

function init(arguments)
  wrk.method, wrk.body, wrk.headers["Content-Type"] = "POST", arguments[1], "application/json"
  local pause = tonumber(arguments[2])
  if pause > 0 then
    delay = function() return math.floor(-pause * math.log(1 - math.random()) + 0.5) end
  end
  wanted = {unpack(arguments, 3)}
end

function response(status, headers, body)
  for _, text in ipairs(wanted) do
    if status ~= 200 or not body:find(text, 1, true) then wrong = wrong + 1 end
  end
end

function done(summary, latency)
  local failed = threads[1]:get("wrong")
  for _, count in pairs(summary.errors) do failed = failed + count end
  print(summary.requests, summary.duration, latency:percentile(99), failed)
end
