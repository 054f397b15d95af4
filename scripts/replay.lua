-- Replays Go records, and shows each one's final board, captures and largest fight.
--
-- A PATH is an SGF file, a folder or an archive. With none, it replays a bundled game. A fight is
-- a group that has just been played in and the enemy groups beside it, all short of liberties.

local options, paths = lab.options({
  liberties = { default = 3, min = 1, help = "A group with no more than this many is in danger" },
  brief = { default = false, help = "Leave out the boards" },
}, { usage = "[PATH...]" })

---How many stones are at stake round a point; 0 unless both sides have some.
---@param board go.Board
---@param vertex string
---@return integer
local function stones_at_stake(board, vertex)
  local group = vertex ~= "pass" and board:group(vertex)
  if not group or group:liberty_count() > options.liberties then return 0 end
  local enemies = 0
  for _, enemy in ipairs(group:enemies()) do
    if enemy:liberty_count() <= options.liberties then enemies = enemies + enemy:size() end
  end
  return enemies > 0 and enemies + group:size() or 0
end

---@param text string From a record, so it may hold anything.
local function say(text) print(lab.printable(text)) end

local games, moves, record = 0, 0, { stones = 0 }

---@param game go.Game
local function replay(game)
  local info, fight = game:info(), { stones = 0 }
  for n, color, vertex, board in game:replay() do
    local stones = stones_at_stake(board, vertex)
    if stones > fight.stones then
      local text = ("%d stones, at move %d (%s %s)"):format(stones, n, color, vertex)
      fight = { stones = stones, text = text, path = info.path }
    end
  end
  local board = game:board()
  say(("%s: %s (Black) against %s (White)"):format(info.path, info.black or "?", info.white or "?"))
  if not options.brief then board:show() end
  say(("%d moves, result %s"):format(game:length(), info.result or "unknown"))
  say(("captures: %d by Black, %d by White"):format(board:captures "black", board:captures "white"))
  say("largest fight: " .. (fight.text or "none"))
  for _, warning in ipairs(game:warnings()) do
    say("warning: " .. warning)
  end
  games, moves = games + 1, moves + game:length()
  if fight.stones > record.stones then record = fight end
end

if #paths == 0 then replay(go.pattern "selfplay") end
for _, path in ipairs(paths) do
  for game in go.games(path) do
    if games > 0 then print() end
    replay(game)
  end
end
if games > 1 then
  print(("\n%d games, %d moves"):format(games, moves))
  if record.text then say(("largest fight of all: %s, in %s"):format(record.text, record.path)) end
end
if games == 0 then error("no game could be read", 0) end
