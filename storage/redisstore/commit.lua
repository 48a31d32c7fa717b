-- Applies one batch, whole or not at all.
--
-- KEYS[1]   marks the batch as applied
-- KEYS[2..] the records that it expects, then the key of each write
-- ARGV      the life of the marker in ms, the number of expectations, the
--           expected versions, then for each write: a count n and the n words
--           of its command, less the key
-- Returns   1 if applied, now or earlier; 0 on a conflict
--
-- A key of the wrong type is damage: it counts as absent, and a write replaces it.
--
-- A script that fails keeps its earlier writes. Redis checks for free memory
-- only at a script's first write, so that one is the marker.
local function run(command, key, ...)
  local reply = redis.pcall(command, key, ...)
  if type(reply) ~= 'table' or not reply.err then
    return reply
  end
  if string.find(reply.err, 'WRONGTYPE') then
    if command == 'HGET' then
      return false
    end
    redis.call('DEL', key)
  end
  return redis.call(command, key, ...) -- Any other error is raised here.
end

if redis.call('EXISTS', KEYS[1]) == 1 then
  redis.call('PEXPIRE', KEYS[1], ARGV[1]) -- A write, for WAIT to wait for.
  return 1
end
local expected = tonumber(ARGV[2])
for i = 1, expected do
  if (run('HGET', KEYS[1 + i], '_version') or '') ~= ARGV[2 + i] then
    return 0
  end
end
redis.call('SET', KEYS[1], '', 'PX', ARGV[1])
local at = 3 + expected
for k = 2 + expected, #KEYS do
  local n = tonumber(ARGV[at])
  run(ARGV[at + 1], KEYS[k], unpack(ARGV, at + 2, at + n))
  at = at + n + 1
end
return 1
