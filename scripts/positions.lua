-- Counts the legal positions of a small Go board: those in which every chain has a liberty.
--
-- SIZE is a side, such as 3, or columns and rows, such as 4x3. With none, it counts the boards up
-- to 3x3. Every position is visited, so each further point takes three times as long.

local options, sizes = lab.options({}, { usage = "[SIZE...]", job = true })
if #sizes == 0 then sizes = { "1", "2", "3" } end
if #sizes > 1 and options.checkpoint then error("a checkpoint can hold only one size", 0) end
if options.shard then error("this count cannot be split into shards", 0) end

local MAX_POINTS = 25

-- Taking stones off a legal position leaves a legal one. So each is reached exactly once by filling
-- the points in order, with no suicide and no capture.

---Plays a stone unless that would be suicide or would capture.
---@param board go.Board
---@param color string
---@param vertex string
---@return boolean
local function place(board, color, vertex)
  if not board:is_legal(color, vertex) then return false end
  if board:play(color, vertex):captures(color) == 0 then return true end
  board:undo()
  return false
end

---The number of legal ways to fill the points from `first` on.
---@param board go.Board
---@param points string[]
---@param first integer
---@return integer
local function count(board, points, first)
  local total = 1
  for i = first, #points do
    for side = 1, 2 do
      if place(board, side == 1 and "black" or "white", points[i]) then
        total = total + count(board, points, i + 1)
        board:undo()
      end
    end
  end
  return total
end

for _, size in ipairs(sizes) do
  local columns, rows = (size:find "[xX]" and size or size .. "x" .. size):match "^([1-9]%d?)[xX]([1-9]%d?)$"
  if not columns then error(("expected a size such as 3 or 4x3, got %q"):format(size), 0) end
  local empty = go.board { tonumber(columns), tonumber(rows) }
  local width, height = empty:size()
  if width * height > MAX_POINTS then error(("%s has more than %d points"):format(size, MAX_POINTS), 0) end
  local points = {}
  for i = 0, width * height - 1 do
    points[i + 1] = empty:vertex(i % width + 1, i // width + 1)
  end

  -- One unit of work for each way to fill the first few points, numbered in base 3.
  local fixed = #points // 3
  local counts = lab.map(math.floor(3 ^ fixed), function(unit)
    local board = empty:clone()
    for i = 1, fixed do
      local color = ({ "black", "white" })[unit % 3]
      if color and not place(board, color, points[i]) then return 0 end
      unit = unit // 3
    end
    return count(board, points, fixed + 1)
  end, options.job)

  local total = 0
  for _, part in ipairs(counts) do
    total = total + part
  end
  print(("%dx%d: %d legal positions of %.0f"):format(width, height, total, 3 ^ #points))
end
