-- Reviews Go games: the points lost at each move, the worst moves, and the groups that lived or died.
--
-- COMMAND starts a GTP program that has kata-analyze or lz-analyze, such as
-- "katago gtp -model NET.bin.gz -config gtp.cfg". Without one, the review has only the changes in a
-- group's fate that gridlab's judge is sure of. With no PATH, it reviews a bundled game.
--
-- Each game gets an annotated copy, NAME-review.sgf, and a page, NAME-review.html. The reviews of a
-- folder or of several PATHs go into a folder, with an index.html. Results are kept as they come, in
-- NAME-review.jsonl, so the same command goes on from where it stopped.

local options, paths = lab.options({
  engine = { value = "COMMAND", help = "The program that analyses" },
  visits = { type = "integer", min = 1, max = 1e9, value = "N", help = "For each position [default: 200, or by time]" },
  seconds = { type = "number", min = 0, help = "The most time for a position" },
  patience = { default = 300.0, min = 0, value = "SECONDS", help = "How long the program may take to start or answer" },
  output = {
    short = "o",
    value = "FILE",
    writes = true,
    help = "The annotated copy, or the folder for many [default: NAME-review.sgf or NAME-review, here]",
  },
  all = { default = false, help = "Review every game of a file or an archive, and not only the first" },
  top = { default = 10, min = 1, help = "How many of the worst moves to show" },
  least = { type = "number", min = 0.1, value = "LOSS", help = "The smallest mistake [default: 2 points, or 5%]" },
  stones = { default = 3, min = 1, help = "Pass over changes to fewer stones than this" },
  from = { default = 1, min = 1, help = "The first move to look at" },
  to = { type = "integer", min = 1, help = "The last move to look at" },
  rules = { help = "In place of the record's: japanese, korean, chinese, aga, new-zealand or tromp-taylor" },
  komi = { type = "number", help = "In place of the record's" },
}, { usage = "[PATH...]" })

local fates = require "gridlab.review_fates"
local journal = require "gridlab.review_journal"
local losses = require "gridlab.review_losses"
local page = require "gridlab.review_page"
local sgf = require "gridlab.review_sgf"
local words = require "gridlab.review_words"

local CLOSER = 4 -- How many times the budget a closer look gets.
local SUFFIX = "-review"
local MAX_NAME = 150 -- Bytes of a file's name, before the suffix.

if not options.engine and (options.visits or options.seconds) then error("--visits and --seconds need --engine", 0) end
local visits = options.visits or not options.seconds and 200 or nil
local rules = options.rules and go.board(1, { rules = options.rules }):rules()

-- The engine starts at the first position that no journal has.
local engine, is_starting = nil, false ---@type go.Engine?, boolean

---@return go.Engine
local function running_engine()
  if not engine then
    is_starting = true
    local started = go.engine(options.engine, { timeout = options.patience })
    local commands = started:send "list_commands"
    if not (commands:find "kata%-analyze" or commands:find "lz%-analyze") then
      error(("%s cannot analyse: it has neither kata-analyze nor lz-analyze"):format(started:name()), 0)
    end
    engine, is_starting = started, false
  end
  return engine
end

-- What a result depends on, in a few letters.
---@param ... any
---@return string
local function digest(...) return ("%016x"):format(lab.rng(lab.json.encode { ... }):random(0)) end

---@param game go.Game
---@return PlayedMove[]
local function moves_to_review(game)
  local moves, hashes = {}, {}
  for n, color, vertex, board in game:replay() do
    if n > (options.to or n) then break end
    if n >= options.from then
      moves[#moves + 1], hashes[#moves + 1] = { number = n, color = color, vertex = vertex }, board:hash()
    end
  end
  for i, move in ipairs(moves) do
    move.is_whole = game:board(move.number):hash() == hashes[i]
  end
  return moves
end

-- The positions before a move, after it, and after the next.
---@param game go.Game
---@param number integer
---@param known table<integer, go.Board> Boards by their move numbers, which keep what the judge has found.
---@return go.Board[]
local function boards_around(game, number, known)
  known[number - 2] = nil
  for n = number - 1, math.min(number + 1, game:length()) do
    known[n] = known[n] or game:board(n)
  end
  return { known[number - 1], known[number], known[number + 1] }
end

---@param review Review
---@param kept Journal
local function review_with_judge(review, kept)
  local id, known = digest(review.game:sgf(), lab.version(), options.stones), {}
  local bar <close> = lab.progress(#review.moves, "moves")
  for _, move in ipairs(review.moves) do
    move.changes = not move.is_whole and {}
      or kept.recall(("%s fates %d"):format(id, move.number), function()
        return fates.by_judge(boards_around(review.game, move.number, known), options.stones)
      end)
    if #move.changes > 0 then review.listed[#review.listed + 1] = move end
    bar:add()
  end
end

---@param review Review
---@param kept Journal
local function review_with_engine(review, kept)
  local game, moves, opinions = review.game, review.moves, {}
  local id = digest(game:sgf(), options.engine, visits or false, options.seconds or false)
  ---@param n integer
  ---@param times integer
  ---@return Opinion
  local function opinion(n, times)
    return kept.recall(("%s position %d times %d"):format(id, n, times), function()
      local budget = { visits = visits and times * visits, seconds = options.seconds and times * options.seconds }
      return losses.ask(running_engine(), game:board(n), budget, times > 1)
    end)
  end
  local limits = { visits and words.plural(visits, "visit") or nil }
  limits[#limits + 1] = options.seconds and ("%g s"):format(options.seconds)
  local name = kept.recall(id .. " name", function() return running_engine():name() end)
  review.engine, review.opinions = ("%s at %s a move"):format(name, table.concat(limits, " or ")), opinions
  if #moves == 0 then return end

  local bar <close> = lab.progress(#moves + 2, "positions")
  for n = moves[1].number - 1, moves[#moves].number do
    opinions[n] = opinion(n, 1)
    bar:add()
  end
  bar:add(0, "a closer look at the worst moves")
  review.has_points = opinions[moves[1].number].lead ~= nil
  review.least = options.least or review.has_points and 2 or 5
  review.listed = losses.find(moves, opinions, function(n) return opinion(n, CLOSER) end, review.least, options.top)
  for _, move in ipairs(review.listed) do
    local owners = { opinions[move.number - 1].ownership, opinions[move.number].ownership }
    local has_owners = owners[1] ~= nil and owners[2] ~= nil
    local key = ("%s fates %d %s"):format(id, move.number, digest(lab.version(), options.stones, has_owners))
    move.changes = kept.recall(key, function()
      local boards = boards_around(game, move.number, {})
      if has_owners then return fates.with_ownership(boards, options.stones, owners) end
      return fates.by_judge(boards, options.stones)
    end)
  end
end

---@param review Review
local function print_review(review)
  if review.engine then print(lab.printable(("%s, by %s"):format(words.players(review.game), review.engine))) end
  for _, move in ipairs(review.listed) do
    if review.engine then print(("%s: loses %s"):format(words.move(move), words.loss(review, move.loss))) end
    for _, remark in ipairs(words.remarks(review, move)) do
      print(review.engine and "  " .. remark or ("%s: %s"):format(words.move(move), remark))
    end
  end
  for _, color in ipairs(review.engine and { "black", "white" } or {}) do
    print(("%s: %s"):format(color, words.totals(review, color)))
  end
end

-- Reviews a game, and writes `copy` and the files beside it, which start with `stem`.
---@param game go.Game
---@param copy string
---@param stem string
---@param keeps_journal boolean
---@return Review
local function review_game(game, copy, stem, keeps_journal)
  page.check_replaceable(stem .. ".html")
  if rules then game:root():set("RU", rules) end
  if options.komi then game:root():set("KM", options.komi) end
  local review = { game = game, moves = moves_to_review(game), listed = {} }
  local kept <close> = journal.open(keeps_journal and stem .. ".jsonl" or nil)
  if options.engine then
    review_with_engine(review, kept)
  else
    review_with_judge(review, kept)
  end
  print_review(review)
  sgf.annotate(review):save(copy)
  page.save(stem .. ".html", page.of_review(review, options.top))
  local found = review.engine and words.plural(#review.listed, "mistake") .. " listed" or words.count_changes(review)
  print(lab.printable(("%s; wrote %s and %s.html"):format(found, copy, stem)))
  return review
end

---@param path string
---@return string
local function without_extension(path) return (path:gsub("%.[gG][zZ]$", ""):gsub("(.)%.[^./\\]*$", "%1")) end

---@param path string
---@return string
local function last_part(path) return path:match "([^/\\]*)[/\\]*$" end

---@param path string?
local function review_one(path)
  local game = path and go.load(path, { warnings = true }) or go.pattern "selfplay"
  local copy = options.output or without_extension(last_part(path or "selfplay")) .. SUFFIX .. ".sgf"
  local stem = without_extension(copy)
  if copy:lower():find "%.html$" then copy = stem .. ".sgf" end
  for _, output in ipairs { copy, stem .. ".html", options.engine and stem .. ".jsonl" } do
    lab.reserve_output(output, paths)
  end
  review_game(game, copy, stem, options.engine ~= nil)
end

-- A plain file's name for a game, whatever it is called in its folder or archive, that no other game has.
---@param info go.Info
---@param root string
---@param taken table<string, boolean>
---@return string
local function name_of(info, root, taken)
  local inside = info.path:sub(#root + 1):gsub("^[/\\]+", "")
  local name = without_extension(inside ~= "" and inside or last_part(root)):gsub('[%c/\\:*?"<>|]', "-")
  while #name > MAX_NAME do
    name = name:gsub(".[\128-\191]*$", "")
  end
  name = name:gsub("^%.", "_")
  local unique, count = name, 1
  while taken[unique:lower()] do
    count = count + 1
    unique = ("%s-%d"):format(name, count)
  end
  taken[unique:lower()] = true
  return unique .. SUFFIX
end

local function review_many()
  local name = without_extension(last_part(paths[1]))
  local folder = options.output or (#paths == 1 and name:find "[^.]" and name or "games") .. SUFFIX
  local index, rows, taken, failures = folder .. "/index.html", {}, {}, 0
  lab.make_folder(folder)
  lab.reserve_output(index, paths)
  page.check_replaceable(index)
  ---@param message string
  local function fail(message)
    io.stderr:write("warning: ", lab.printable(message), "\n")
    failures = failures + 1
  end
  for _, path in ipairs(paths) do
    for game in go.games(path, { warnings = true, on_error = function(_, message) fail(message) end }) do
      local info = game:info()
      -- The reviews may lie among the games.
      if not info.path:lower():find "%-review%.sgf$" then
        local file = name_of(info, path, taken)
        local stem = folder .. "/" .. file
        print(lab.printable("\n" .. words.record(game)))
        local ok, review = pcall(review_game, game, stem .. ".sgf", stem, true)
        if ok then
          rows[#rows + 1] = page.index_row(review, file .. ".html")
        elseif is_starting then
          error(review, 0)
        else
          fail(("%s was not reviewed: %s"):format(info.path, tostring(review):gsub("^[^ ]*%.lua:%d+: ", "")))
          -- The next game gets a new engine, in case this one has gone.
          engine = engine and engine:close()
        end
      end
    end
  end
  if #rows == 0 then error("no game could be reviewed", 0) end
  page.save(index, page.index(rows))
  print(lab.printable(("\n%s reviewed; wrote %s"):format(words.plural(#rows, "game"), index)))
  if failures > 0 then error(("%s could not be reviewed"):format(words.plural(failures, "record")), 0) end
end

-- On Unix, only a folder has a "." in it. Windows takes "file/." for the file, and refuses to open a folder.
---@param path string
---@return boolean
local function is_folder(path)
  local file <close>, _, code = io.open(path .. "/.", "rb")
  local is_windows = package.config:sub(1, 1) == "\\"
  return code == 13 or file ~= nil and not is_windows
end

if #paths > 1 or paths[1] and (options.all or is_folder(paths[1])) then
  review_many()
else
  review_one(paths[1])
end
if engine then engine:close() end
