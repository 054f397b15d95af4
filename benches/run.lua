-- Times gridlab beside its peers, in one run, and prints how many times as fast it is.
--
-- The two sides take turns, and the run fails if their results differ. Give names, or parts of
-- names, to run only those rows. A row whose peer is missing says how to install it.

local bench = require "bench"

-- A quick row gets more turns, up to this many, until it has run for this many seconds.
local MAX_ROUNDS, SECONDS = 15, 12

local options, wanted = lab.options({
  rounds = { default = 3, min = 1, help = "The fewest turns that each side gets" },
  slow = { default = false, help = "Also run the rows that take many minutes" },
  cpu = { default = false, help = "Count processor time, for a busy machine; rows on two threads then mean nothing" },
  list = { default = false, help = "Only list the rows" },
}, { usage = "[ROW...]" })
bench.use_cpu_time(options.cpu)

---One line of the table. Each side does the job once, and returns its result and the seconds it took.
---@class Row
---@field name string
---@field peer_name string
---@field ours fun(): any, number
---@field peer fun(): any, number
---@field target? number The least ratio of the peer's time to ours that meets the target.
---@field needs? fun(): string? Prepares the peer, or returns how to install what is missing.
---@field agree? fun(ours: any, peers: any): boolean For results that cannot be equal, such as random ones.
---@field note? fun(seconds: number): string More to say once the row has run in this time, such as peak memory.
---@field rounds? integer For a row that takes just so many turns.
---@field slow? boolean

---@param row Row
---@return boolean
local function is_wanted(row)
  for _, part in ipairs(wanted) do
    if row.name:find(part, 1, true) then return options.slow or not row.slow end
  end
  return #wanted == 0 and (options.slow or not row.slow)
end

---@param list number[] Sorted in place.
---@return number
local function median(list)
  table.sort(list)
  return (list[(#list + 1) // 2] + list[#list // 2 + 1]) / 2
end

---@param row Row
---@return string
local function measure(row)
  local ours, peers, ratios = {}, {}, {}
  local fewest = row.rounds or row.slow and 1 or options.rounds
  local most, start = row.rounds or math.max(fewest, MAX_ROUNDS), lab.clock()
  for round = 1, most do
    if round > fewest and lab.clock() - start > SECONDS then break end
    collectgarbage()
    local result, expected
    result, ours[round] = row.ours()
    collectgarbage()
    expected, peers[round] = row.peer()
    if not (row.agree or bench.equal)(result, expected) then
      error(("%s: we got %s, and %s got %s"):format(row.name, result, row.peer_name, expected), 0)
    end
    ratios[round] = peers[round] / ours[round]
  end
  local ratio = median(ratios)
  local target = row.target and ("%.3g× %s"):format(row.target, ratio >= row.target and "met" or "missed") or ""
  local spread = ("%.3g–%.3g in %d"):format(ratios[1], ratios[#ratios], #ratios)
  local note = row.note and row.note(median(ours)) or ""
  local line = "| %s | %s | %.3g s | %.3g s | %.3g× (%s) | %s | %s |"
  return line:format(row.name, row.peer_name, median(ours), median(peers), ratio, spread, target, note)
end

local complete = true
if not options.list then
  print("| job | peer | ours | peer's | ratio (range, turns) | target | note |\n" .. ("| --- "):rep(7) .. "|")
end
local FILES = {
  "host", "threads", "life", "life_loops", "life_census", "life_rule_names", "life_searches", "rules",
  "iamond", "go", "judge", "steering", "view", "growth",
}
for _, world in ipairs(FILES) do
  for _, row in ipairs(dofile(bench.folder .. "/" .. world .. ".lua")) do
    if options.list then
      print(row.name .. (row.slow and " (slow)" or ""))
    elseif is_wanted(row) then
      local remedy = row.needs and row.needs()
      if remedy then
        complete = false
        io.stderr:write(("%s: not run; %s\n"):format(row.name, remedy))
      else
        print(measure(row))
        io.stdout:flush()
      end
    end
  end
end
os.exit(complete)
