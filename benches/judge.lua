-- The judgement of Go groups, beside GNU Go. Two judges never agree on everything, so the rows ask
-- only that they put most stones on the same side of life and death.

local bench = require "bench"

local folder, gnugo = "/usr/share/goban", "/usr/games/gnugo"

---@return string?
local function needs() return bench.debian(gnugo, "gnugo") or bench.debian(folder, "goban-original-games") end

---Eight boards from games spread over the collection.
---@param choose fun(game: go.Game): go.Board? Nil for a game that does not suit.
---@param spacing integer
---@return go.Board[]
local function boards(choose, spacing)
  local found, suitable = {}, 0
  for game in go.games(folder) do
    local board = choose(game)
    suitable = suitable + (board and 1 or 0)
    if board and suitable % spacing == 0 and #found < 8 then found[#found + 1] = board end
  end
  return found
end

---@param game go.Game
---@return go.Board?
local function middle_game(game) return game:length() >= 160 and game:board(120) or nil end

---@param game go.Game
---@return go.Board?
local function finished_game(game) return game:length() >= 250 and game:board() or nil end

---Gives GNU Go a command on each board, and returns its answers and the seconds they took.
---@param list go.Board[]
---@param command string
---@return string[]
---@return number
local function ask_gnugo(list, command)
  local answers, total = {}, 0
  for i, board in ipairs(list) do
    local path = os.tmpname()
    local file <close> = assert(io.open(path, "w"))
    assert(file:write(board:game():sgf()) and file:flush())
    local answer, seconds = bench.shell(("printf 'loadsgf %s\\n%s\\n' | %s --mode gtp"):format(path, command, gnugo))
    os.remove(path)
    answers[i], total = answer, total + seconds
  end
  return answers, total
end

---@param ours table<string, boolean> Whether each stone is dead.
---@param peers table<string, boolean>
---@return boolean
local function mostly_agree(ours, peers)
  local same, all = 0, 0
  for stone, dead in pairs(peers) do
    same, all = same + (ours[stone] == dead and 1 or 0), all + 1
  end
  return all > 0 and same >= 0.8 * all
end

return {
  {
    name = "go: judge every group of 8 middle games",
    peer_name = "GNU Go dragon_status",
    target = 10,
    needs = needs,
    agree = mostly_agree,
    ours = function()
      local list = boards(middle_game, 40)
      return bench.time(function()
        local dead = {}
        for i, board in ipairs(list) do
          for _, group in ipairs(board:groups()) do
            local aliveness = group:aliveness()
            group:threat_level()
            group:life_chances()
            for _, stone in ipairs(group:stones()) do
              dead[i .. stone] = aliveness >= 16
            end
          end
        end
        return dead
      end)
    end,
    peer = function()
      local dead, answers, seconds = {}, ask_gnugo(boards(middle_game, 40), "dragon_status")
      for i, answer in ipairs(answers) do
        for stone, status in answer:gmatch "(%u%d+): (%a+)" do
          dead[i .. stone] = status == "dead"
        end
      end
      return dead, seconds
    end,
  },
  {
    name = "go: dead stones of 8 finished games",
    peer_name = "GNU Go final_status_list",
    target = 5,
    needs = needs,
    agree = mostly_agree,
    ours = function()
      local list = boards(finished_game, 12)
      return bench.time(function()
        local dead = {}
        for i, board in ipairs(list) do
          for _, stone in ipairs(board:dead_stones()) do
            dead[i .. stone] = true
          end
        end
        return dead
      end)
    end,
    peer = function()
      local dead, answers, seconds = {}, ask_gnugo(boards(finished_game, 12), "final_status_list dead")
      for i, answer in ipairs(answers) do
        for stone in answer:gmatch "%u%d+" do
          dead[i .. stone] = true
        end
      end
      return dead, seconds
    end,
  },
}
