-- Solves a life-and-death problem, checks a collection of them, or lets you play one.
--
-- The side to move tries to kill the army at VERTEX, or to live if that army is its own. Without a
-- VERTEX it takes the army that the record marks, or else the one with most at stake. With no RECORD,
-- it solves a sample problem.

local options, rest = lab.options({
  move = { type = "integer", min = 0, help = "Start after this many moves, not at the set-up or the end" },
  color = { choices = { "black", "white" }, help = "Who plays first; by default the side to move" },
  nodes = { default = 15000, min = 1, help = "Fights to play out; a proof reads 300 positions for each" },
  output = { short = "o", value = "FILE", writes = true, help = "Write the tree of answers as SGF" },
  check = { default = false, help = "Look for wrong and second answers in every problem of a file or folder" },
  play = { default = false, help = "Play the problem in the viewer, against the best resistance" },
}, { usage = "[RECORD] [VERTEX]" })

local sample = [[
  . . . . . . . . .
  X O O O O O O O X
  X X X X X X X X X
  . . . . . . . . .
  . . . . . . . . .
]]

local fights = math.min(options.nodes, 1000000000)
local positions = 300 * fights
local LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
local rank = { dead = 1, ko = 2, seki = 3, alive = 4 }
local fates = { dead = "the stones die", ko = "it is ko", seki = "it is seki", alive = "the stones live" }

---@class Problem
---@field board go.Board
---@field army go.Army
---@field stones string[]
---@field defending boolean Whether the side to move owns the army.
---@field node go.Node? Where the record's answers begin.

---The army that a node of a record marks.
---@param board go.Board
---@param node go.Node
---@return go.Army?
local function marked_army(board, node)
  local width, height = board:size()
  for _, name in ipairs { "TR", "MA", "SQ", "CR" } do
    for _, point in ipairs(node:values(name)) do
      local x, row = LETTERS:find(point:sub(1, 1), 1, true), LETTERS:find(point:sub(2, 2), 1, true)
      if #point >= 2 and x and row and x <= width and row <= height then
        local group = board:group(board:vertex(x, height + 1 - row))
        if group then return group:army() end
      end
    end
  end
end

---The army with most at stake, or the one most shut in.
---@param board go.Board
---@return go.Army
local function likeliest_army(board)
  local best, most = nil, -math.huge
  for _, army in ipairs(board:armies()) do
    local urgency = 10 * army:defend_value() - army:running() + #army:stones() / 1000
    if army:groups()[1]:is_pass_alive() then urgency = urgency - 1000 end
    if urgency > most then
      best, most = army, urgency
    end
  end
  return best or error("there are no stones on the board", 0)
end

---@param game go.Game?
---@return Problem
local function problem_of(game)
  local board, node = go.board(sample), nil
  if game then
    local start = game:board(options.move or 0)
    local is_set_up = options.move or #start:stones "black" > 0 and #start:stones "white" > 0
    local number = is_set_up and (options.move or 0) or game:length()
    board, node = game:board(number), game:node(number)
  end
  if options.color then board:setup { to_move = options.color } end
  local army
  if rest[2] then
    army = (board:group(rest[2]) or error("there is no stone at " .. rest[2], 0)):army()
  else
    army = node and marked_army(board, node) or likeliest_army(board)
  end
  local defending = army:color() == board:to_move()
  return { board = board, army = army, stones = army:stones(), defending = defending, node = node }
end

---Proves the problem, and with `moves` the position after each move.
---@param problem Problem
---@param moves boolean
---@return go.Proof
local function prove(problem, moves)
  return problem.board:prove(problem.stones[1], { stones = problem.stones, nodes = positions, moves = moves })
end

---Whether a move is as good as the best; nil if that is not known.
---@param problem Problem
---@param proof go.Proof
---@param move string
---@return boolean?
local function is_right(problem, proof, move)
  -- A move outside the region is as good as a pass.
  local after = proof.moves[move] or proof.moves.pass
  local best, least, most = rank[proof.result], rank[after.at_least], rank[after.at_most]
  if least == most then return least == best end
  if problem.defending and most < best or not problem.defending and least > best then return false end
  return nil
end

---As `is_right`. A region favours the attacker, so a move that looks good for it is proved again with more room.
---@param problem Problem
---@param proof go.Proof
---@param move string
---@return boolean? is_right
---@return {line: string[], result: string} after The proof that decides it, of the position after the move.
local function is_surely_right(problem, proof, move)
  local right, board = is_right(problem, proof, move), problem.board:clone()
  local first = proof.moves[move] or proof.moves.pass
  if right ~= not problem.defending or move == proof.move or not board:is_legal(move) then return right, first end
  board:play(move)
  for _, stone in ipairs(problem.stones) do
    if not board:group(stone) then return right, first end
  end
  local after = board:prove(problem.stones[1], { stones = problem.stones, nodes = positions // 4 + 1 })
  local least, best = rank[after.at_least], rank[proof.result]
  if least > best or problem.defending and least == best then return problem.defending, after end
  if after.unsure then return nil, first end
  return right, first
end

---@param node go.Node
---@param color string
---@param line string[]
---@return go.Node last
local function add_line(node, color, line)
  for _, vertex in ipairs(line) do
    node, color = node:add_child(color, vertex), go.opponent(color)
  end
  return node
end

---Adds a right move's continuations: the best resistance first, then every other reply with its answer.
---@param node go.Node The node of the right move.
---@param problem Problem
---@param proof go.Proof
---@param move string
local function add_replies(node, problem, proof, move)
  local board, main = problem.board:clone():play(move), proof.moves[move].line
  local opponent, comment = board:to_move(), ("RIGHT: %s."):format(fates[proof.result])
  add_line(node, opponent, main):set("C", comment)
  local left = {}
  for _, stone in ipairs(problem.stones) do
    if board:group(stone) then left[#left + 1] = stone end
  end
  if #main == 0 or #left < #problem.stones then return end
  local next_proof = board:prove(left[1], { stones = left, region = proof.region, nodes = positions, moves = true })
  for reply, after in lab.sorted(next_proof.moves) do
    if reply ~= main[1] and reply ~= "pass" and after.move then
      local last = add_line(node:add_child(opponent, reply), go.opponent(opponent), after.line)
      last:set("C", ("RIGHT: %s."):format(fates[after.result] or fates[proof.result]))
    end
  end
end

---A record of the problem's position, with a title and a mark on the stones in question.
---@param problem Problem
---@param title string
---@return go.Game
local function problem_record(problem, title)
  local board = problem.board
  local width, height = board:size()
  local stones = { black = board:stones "black", white = board:stones "white", to_move = board:to_move() }
  local game = go.board({ width, height }):setup(stones):game()
  local x, y = board:xy(problem.stones[1])
  game:node(0):set("C", title):set("TR", LETTERS:sub(x, x) .. LETTERS:sub(height + 1 - y, height + 1 - y))
  return game
end

---The problem as a record, with the right moves first and a refutation of each wrong one.
---@param problem Problem
---@param proof go.Proof
---@param title string
---@return go.Game
local function answer_tree(problem, proof, title)
  if proof.unsure then title = title .. ". Unsure: play further out might change the result." end
  local game, mover = problem_record(problem, title), problem.board:to_move()
  local root = game:node(0)
  if proof.move then
    local node = root:add_child(mover, proof.move):set("TE", 1)
    if proof.moves[proof.move] then
      add_replies(node, problem, proof, proof.move)
    else
      add_line(node, go.opponent(mover), table.move(proof.line, 2, #proof.line, 1, {}))
    end
  end
  local others = {}
  for move, first in lab.sorted(proof.moves) do
    if move ~= proof.move and move ~= "pass" then
      ---@type boolean?, {line: string[], result: string}
      local works, after = false, first
      if proof.move then works, after = is_surely_right(problem, proof, move) end
      if not works then
        others[#others + 1] = { move = move, is_wrong = works == false, after = after }
      elseif is_right(problem, proof, move) then
        add_replies(root:add_child(mover, move):set("TE", 1), problem, proof, move)
      else
        local last = add_line(root:add_child(mover, move):set("TE", 1), go.opponent(mover), after.line)
        last:set("C", ("RIGHT: %s."):format(fates[after.result] or fates[proof.result]))
      end
    end
  end
  for _, other in ipairs(others) do
    local node, after = root:add_child(mover, other.move), other.after
    if other.is_wrong then
      local last = add_line(node:set("BM", 1), go.opponent(mover), after.line)
      last:set("C", ("Wrong: %s."):format(fates[after.result] or "it gets less than the best move"))
    else
      node:set("C", "Not settled: the wall is loose, or the budget too small.")
    end
  end
  return game
end

---Whether a variation is marked as right anywhere, as collections of problems mark them.
---@param first go.Node
---@return boolean
local function is_marked_right(first)
  local pending = { first }
  while #pending > 0 do
    local node = table.remove(pending)
    local comment = node:get "C" or ""
    if node:get "TE" or comment:find "%f[%a]RIGHT%f[%A]" or comment:lower():find "^%s*correct%f[%A]" then
      return true
    end
    local children = node:children()
    table.move(children, 1, #children, #pending + 1, pending)
  end
  return false
end

---The first moves that a record gives as right: those that are marked, or else the first.
---@param problem Problem
---@return string[]
local function given_answers(problem)
  local marked, first = {}, nil
  for _, child in ipairs(problem.node:children()) do
    local color, vertex = child:move()
    if color == problem.board:to_move() then
      first = first or vertex
      if is_marked_right(child) then marked[#marked + 1] = vertex end
    end
  end
  return #marked > 0 and marked or { first }
end

---What is wrong with a problem's answers.
---@param problem Problem
---@return string[] faults
---@return boolean is_complete Whether every move was settled.
local function faults_of(problem)
  local proof, faults, given, is_complete = prove(problem, true), {}, {}, true
  -- What may be the fault of the region is not held against the problem.
  if proof.result == "unknown" or proof.unsure then return faults, false end
  if not proof.move then return { ("no move works: %s"):format(fates[proof.result]) }, true end
  if is_right(problem, proof, "pass") and is_surely_right(problem, proof, "pass") then
    return { ("no move is needed: %s"):format(fates[proof.result]) }, true
  end
  for _, move in ipairs(given_answers(problem)) do
    given[move] = true
    local right, after = is_surely_right(problem, proof, move)
    is_complete = is_complete and right ~= nil
    if right == false then
      local reply = after.line[1]
      faults[#faults + 1] = ("the answer %s is wrong%s"):format(move, reply and ", because of " .. reply or "")
    end
  end
  local more = {}
  for move in lab.sorted(proof.moves) do
    local right = is_right(problem, proof, move)
    if right and not given[move] then right = is_surely_right(problem, proof, move) end
    is_complete = is_complete and right ~= nil
    if right and not given[move] then more[#more + 1] = move end
  end
  if #more > 0 then
    local kind = not next(given) and "no answer is given; right" or #faults > 0 and "right" or "second answer"
    faults[#faults + 1] = ("%s: %s"):format(kind, table.concat(more, " "))
  end
  return faults, is_complete
end

---Checks every problem at a path, and exits with status 1 if any has a fault.
---@param path string
local function check(path)
  local count, faulty, unsettled, in_file = 0, 0, 0, {}
  for game in go.games(path) do
    local file = game:info().path or path
    count, in_file[file] = count + 1, (in_file[file] or 0) + 1
    local faults, is_complete = { "there are no stones on the board" }, true
    if #game:board(options.move):stones() > 0 then
      faults, is_complete = faults_of(problem_of(game))
    end
    faulty, unsettled = faulty + math.min(#faults, 1), unsettled + (is_complete and 0 or 1)
    if not is_complete then faults[#faults + 1] = "not fully settled: the wall is loose, or it needs more --nodes" end
    if #faults > 0 then
      print(lab.printable(("%s, problem %d: %s"):format(file, in_file[file], table.concat(faults, "; "))))
    end
  end
  local plural = count == 1 and "" or "s"
  print(("%d problem%s: %d with faults, %d not fully settled"):format(count, plural, faulty, unsettled))
  if faulty > 0 then os.exit(1) end
end

---Draws the part of the board round the problem, with a line's moves numbered.
---@param problem Problem
---@param region string[]
---@param line string[]
local function draw(problem, region, line)
  local board = problem.board:clone()
  local start, shown = board:move_number(), table.move(region, 1, #region, 1, {})
  table.move(problem.stones, 1, #problem.stones, #shown + 1, shown)
  for i, vertex in ipairs(line) do
    if vertex == "pass" or not board:is_legal(vertex) then break end
    local player, taken = board:to_move(), board:captures(board:to_move())
    -- The picture stops short of a capture, which would wipe out the problem.
    if board:play(vertex):captures(player) > taken and i > 1 then
      board:undo()
      break
    end
    shown[#shown + 1] = vertex
  end
  local numbers = { start + 1, board:move_number() + 1 }
  board:show { crop = shown, numbers = numbers, marks = #line == 0 and problem.stones or nil }
end

if options.check then
  if options.play or options.output then error("--check goes with neither --play nor --output", 0) end
  return check(rest[1] or error("--check needs a file or a folder of problems", 0))
end

local problem = problem_of(rest[1] and go.load(rest[1], { warnings = true }))
local board, army, defending = problem.board, problem.army, problem.defending
if options.play then
  board:view { problem = problem.stones }
  return
end

local aim, verb = defending and "live" or "kill", defending and "lives" or "kills"
local title = ("%s to %s: the %s stones at %s"):format(board:to_move(), aim, army:color(), problem.stones[1])
print(title)

local proof = prove(problem, options.output ~= nil)
local fails = defending and proof.result == "dead" or not defending and rank[proof.at_least] >= rank.seki
---@type string?, string[]?, string
local move, line, note = proof.move, proof.line, ({ ko = ", by ko", seki = ", in seki" })[proof.result] or ""
if fails then
  move, line, note = nil, nil, proof.result == "seki" and ": it is seki" or ""
end
-- Where the proof leaves a doubt, the judge samples a wider neighbourhood and has the last word.
local is_unsure, is_proved = false, proof.result ~= "unknown"
if proof.unsure then
  local other, doubt, other_line = army[aim .. "_move"](army, { nodes = fights })
  is_unsure = doubt == "unsure"
  if is_unsure or other ~= move or doubt == "ko" and proof.result ~= "ko" then
    move, line, note, is_proved = other, other_line, doubt == "ko" and ", by ko" or "", false
  end
end
draw(problem, proof.region, line or {})
if is_unsure then
  local cause = proof.result == "unknown" and "try more --nodes" or "play further out might change this"
  print(("%s (unsure: %s)"):format(move and move .. " " .. verb or "no move was found that " .. verb, cause))
else
  print(("%s %s%s"):format(move or "no move", verb, note))
end
if line then print("line: " .. table.concat(line, " ")) end
if is_proved then
  local text = "proved in %d positions, with play on %d points and the %d stones round them safe"
  print(text:format(proof.nodes, #proof.region, #proof.safe))
end

if options.output then
  if proof.result == "unknown" then error("there is no proof to write; try more --nodes", 0) end
  answer_tree(problem, proof, title):save(options.output)
  print(lab.printable("wrote " .. options.output))
end
