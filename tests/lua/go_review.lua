-- The review script with an engine. Its account without one is tested in judge_scripts.lua.
local t = require "tests.check"

-- A program whose opinion depends only on the number of moves played. It logs each analysis, and can be made to crash.
local program = t.temp("program.lua", [[
  local log, dialect = ...
  local leads = { [0] = 0, -1, 7, 7.5, 7.5, 1.5, 1.5 }
  local best = { [0] = "E5", "G7", "D4", "B2", "H2", "B8", "pass" }
  local input, played = lab.reader "-", 0
  for line in input.read, input do
    played = line == "clear_board" and 0 or played + (line:find "^play" and 1 or 0)
    local mover = line:match "analyze (%a)"
    if mover then
      if os.getenv "CRASH_AT" == tostring(played) then os.exit(3) end
      io.open(log, "a"):write("x"):close()
      local lead = (mover == "b" and 1 or -1) * leads[played]
      local figures = dialect == "lz" and ("winrate %.0f"):format(5000 + 200 * lead)
        or ("winrate %f scoreLead %f"):format(0.5 + lead / 50, lead)
      io.write(("=\ninfo move %s visits 1000 %s pv %s A9 A9\n"):format(best[played], figures, best[played])):flush()
      input:is_ready(60)
      io.write "\n"
    else
      local replies = { name = "<i>Mock", list_commands = dialect .. "-analyze" }
      io.write(line == "boardsize 7" and "? unacceptable size" or "= " .. (replies[line] or ""), "\n\n")
    end
    io.flush()
  end
]])

local log = t.temp("log", "")
local function command(dialect) return ("--engine '%s %s %s %s'"):format(arg[-1], program, log, dialect or "kata") end
local function analyses()
  local count = #t.read(log)
  t.temp("log", "")
  return count
end

local hostile = "</title><script>alert(1)</script>\27c"
local text = "(;SZ[9]KM[6.5]PB[%s]GN[%s]C[%s];B[cc];W[ff]C[%s];B[df];W[bh];B[hh];W[hb])"
local record = t.temp("game.sgf", (text:gsub("%%s", hostile)))

do
  local output = t.run("review %s %s -o %s", record, command(), t.temp "out.sgf")
  -- The lead falls after move 5 too, but that is the engine's own choice.
  t.contains(output, "move 2, white F4: loses 8.0 points\n  better: G7 A9\nblack: loses 0.3 points a move")
  assert(not output:find "\27")
  local copy = go.load(t.temp "out.sgf")
  local node = copy:node(2)
  t.equal({ node:get "SBKV", node:get "SBKS", node:get "BM", node:get "HO" }, { "64.00", "7.00", "1", "1" })
  t.equal(node:get "C", hostile .. "\nLoses 8.0 points. B+7.0, Black wins 64%.\nbetter: G7 A9")
  local variation = copy:node(1):children()[2]
  t.equal({ { variation:move() }, { variation:children()[1]:move() } }, { { "white", "G7" }, { "black", "A9" } })
  t.equal(copy:board():diagram(), go.load(record):board():diagram())

  local page = t.read(t.temp "out.html")
  t.equal(select(2, page:gsub("&lt;/title&gt;&lt;script&gt;alert%(1%)", "")), 5)
  assert(not page:find "<script" and not page:find "<i>" and not page:find "\27" and not page:find "src=")
  t.equal(select(2, page:gsub("<svg", "")), 3)
  t.contains(page, '<a href="#move-2">')

  -- The same command needs no engine, and another budget a new analysis.
  assert(analyses() >= 7)
  t.equal({ t.run("review %s %s -o %s", record, command(), t.temp "out.sgf"), analyses() }, { output, 0 })
  t.run("review %s %s -o %s --visits 5", record, command(), t.temp "out.sgf")
  assert(analyses() >= 7)
end

t.contains(t.run("review %s %s -o %s", record, command "lz", t.temp "lz.sgf"), "white F4: loses 16.0% of win rate")

do -- Which moves are listed.
  local losses = dofile "scripts/gridlab/review_losses.lua"
  -- Each listed move's number and its repeats, given Black's leads when A1 is always the best move.
  local function listed(leads, closer_leads)
    local moves, opinions, found = {}, { [0] = { lead = 0, line = { "A1" } } }, {}
    for n, lead in ipairs(leads) do
      moves[n] = { number = n, color = n % 2 == 1 and "black" or "white", vertex = "B" .. n, is_whole = true }
      opinions[n] = { lead = lead, line = { "A1" } }
    end
    local function look_closer(n) return { lead = (closer_leads or leads)[n] or 0, line = { "A1" } } end
    for i, move in ipairs(losses.find(moves, opinions, look_closer, 2, 10)) do
      found[i] = { move.number, table.unpack(move.repeats or {}) }
    end
    return found
  end
  -- While both players overlook a point, only the first of them is listed.
  t.equal(listed { -10, 1, -11 }, { { 1, 2, 3 } })
  -- A blunder is not the repeat of a slip, nor of a blunder whose loss the opponent has kept.
  t.equal(listed { -3, 10 }, { { 2 }, { 1 } })
  t.equal(listed { -10, -10, -19 }, { { 1 }, { 3 } })
  -- A closer look shows that a loss was noise.
  t.equal(listed({ 0, 5 }, { 0, 1 }), {})
end

do -- A folder goes on past a game that fails, and from the position at which it stopped.
  lab.make_folder(t.temp "games/deep")
  t.temp("games/a.sgf", "(;SZ[9];B[cc];W[ff])")
  t.temp("games/b.sgf", "(;SZ[7];B[cc])")
  -- Windows allows no angle brackets in a name.
  t.temp(t.is_windows and "games/deep/a#-b-.sgf" or "games/deep/a#<b>.sgf", t.read(record))
  local run = ("review %s %s -o %s"):format(t.temp "games", command(), t.temp "games/reviews")
  local output, status = t.shell(("CRASH_AT=5 %s %s"):format(t.binary, run))
  t.equal(status, 1)
  t.contains(output, 'b.sgf was not reviewed: Engine:analyze: <i>Mock refused "boardsize 7"')
  t.contains(output, "1 game reviewed")
  os.remove(t.temp "games/b.sgf")
  local journal = t.temp "games/reviews/deep-a#-b--review.jsonl"
  t.temp("games/reviews/deep-a#-b--review.jsonl", t.read(journal) .. '{"key":"cut sh')
  analyses()
  t.contains(t.run(run), "2 games reviewed")
  -- The last two positions, and a closer look at the two round move 2.
  t.equal(analyses(), 4)
  local index = t.read(t.temp "games/reviews/index.html")
  t.contains(index, '<a href="./deep-a%23-b--review.html">')
  t.contains(index, t.is_windows and "deep/a#-b-.sgf</td>" or "deep/a#&lt;b&gt;.sgf</td>")
  t.run(run)
  t.equal(analyses(), 0)
end

do -- A journal of the first version is read, and files that are not a review's are left alone.
  -- It has all the answers, so its engine is never started.
  t.temp("kept.jsonl", t.read "tests/samples/review-1.jsonl")
  local short = t.temp("short.sgf", "(;SZ[5]KM[0.5];B[cc];W[aa])")
  local output = t.run("review %s --engine ./katago-b6 --visits 8 -o %s", short, t.temp "kept.sgf")
  t.contains(output, "move 2, white A5: loses 10.0 points\n  better: B3 C2 C4 D4 B5\n")
  t.temp("mine.html", "<p>mine")
  t.contains(t.gridlab(("review %s -o %s"):format(record, t.temp "mine.sgf")), "will not replace")
  t.temp("later.jsonl", '{"format":"gridlab review","version":2}\n')
  t.contains(t.gridlab(("review %s %s -o %s"):format(record, command(), t.temp "later.sgf")), "a later release")
  output = t.gridlab(("review %s --engine nowhere -o %s"):format(t.temp "games", t.temp "none"))
  t.contains(output, t.is_under_qemu and "status: 127" or "cannot start")
end
