-- gridlab as a GTP engine, driven by gridlab as a controller; then programs that misbehave.

local t = require "tests.check"

local function start(...)
  return go.engine { arg[-1], "gtp", "--playouts", "100", "--threads", "1", "--seed", "1", ... }
end

do -- The framing of the protocol.
  local input = "\u{FEFF}1 name\r\n\n  # no\n\t2\tprotocol_version # why\n3 fly\nkn\1own_command play\n9\nquit\nname\n"
  local output, status = t.gridlab("gtp < " .. t.temp("input", input))
  t.equal(output, "=1 gridlab\n\n=2 2\n\n?3 unknown command\n\n= true\n\n?9 unknown command\n\n= \n\n")
  t.equal(status, 0)
end

local engine <close> = start()
local function send(command) return engine:send(command) end
local function refused(command, why) t.fails(why, send, command) end

for command in send("list_commands"):gmatch "%S+" do -- No argument stops the engine.
  for _, rest in ipairs { "", "x", "-1 -1 -1", "99999999999999999999 1e999", "b", "b Z99", "nan", "0 0 0" } do
    local thinks = command:find "genmove" and rest:find "^b" or command:find "analyze$" and rest:find "^b?$"
    if command ~= "quit" and command ~= "gridlab-ownership" and not thinks then
      pcall(send, command .. " " .. rest)
    end
  end
  t.equal(send("known_command " .. command), "true")
end

refused("boardsize 26", "unacceptable size")
refused("boardsize 9 26", "unacceptable size")
refused("komi 6 .5", "too many arguments")
refused("boardsize nine", "syntax error")
send "time_settings 0 1 0"
send "boardsize 9"
refused("undo", "cannot undo")
refused("fixed_handicap 10", "invalid number of stones")
refused("set_free_handicap A1 a1", "bad vertex list")
t.equal(send "fixed_handicap 2", "G7 C3")
refused("place_free_handicap 2", "board not empty")
refused("undo", "cannot undo")
refused("play w c3", "illegal move")
refused("play w k1", "illegal move")
refused("play green d4", "syntax error")
local before = send "showboard"
send "reg_genmove w"
t.equal(send "showboard", before)
send "genmove WHITE"
assert(send "showboard" ~= before)
send "undo"
t.equal(send "showboard", before)
for _, count in ipairs { 2, 12, 80 } do
  send "clear_board"
  t.equal(select(2, send("place_free_handicap " .. count):gsub("%S+", "")), count)
end

do -- Records and counting.
  local path = t.temp "end.sgf"
  local b = go.board(". . X O .\nX X X O O\n. X X O .\nX X X O O\n. . X O .", { rules = "chinese", komi = 0.5 })
  b:play("black", "pass"):play("white", "A1"):save(path)
  t.equal(send("loadsgf " .. path), "black")
  t.equal(send "final_status_list dead", "A1")
  t.equal(select(2, send("final_status_list alive"):gsub("%S+", "")), 17)
  t.equal(send "final_status_list seki", "")
  t.equal(send "final_score", "B+4.5")
  send "komi -2"
  t.equal(send "final_score", "B+7")
  t.equal(send("loadsgf " .. path .. " 2"), "white")
  t.equal(send "final_status_list dead", "")
  refused("loadsgf nowhere.sgf", "cannot load file")
  t.equal(engine:score(b), 4.5)

  -- A record that names no rules is counted under the engine's: by area, and not B+4.
  local walls = "(;SZ[5]KM[0]AB[ca:ce][ac]AW[da:de];B[];W[])"
  t.equal(send("loadsgf " .. t.temp("no  rules.sgf", walls)), "black")
  t.equal(send "final_score", "B+5")
  t.equal(send("loadsgf " .. t.temp "no  rules.sgf" .. " 2"), "white")
  t.equal(send("loadsgf " .. t.temp("game 2", walls)), "black")
end

do -- The controller keeps the engine's board in step through moves, undos, handicaps and set-ups.
  local b = go.board(7, { rules = "chinese", handicap = 2 })
  local function check()
    engine:score(b)
    t.equal(send("showboard"):gsub("[^XO.]", ""), (b:diagram():gsub("[^XO.]", "")))
  end
  b:play(engine:genmove(b))
  check()
  engine:genmove(b)
  b:undo():play("A1"):play "A2"
  check()
  b:setup({ empty = { "A1" }, white = { "G7" } }):play "G6"
  check()
  send "clear_board"
  check()
  b = go.board({ 3, 4 }):play "C4"
  check()
  t.fails("up to 25 lines", engine.genmove, engine, go.board { 3, 26 })
  t.fails("one line", send, "name\nquit")
end

do -- A heuristic steers the engine, and neither its printing nor its failure upsets the protocol.
  local text = [[
    return function(b, v)
      print(v)
      assert(b:move_number() == 0 or b:size() == 9, "oops")
      return v == "B1" and 1 or 0
    end]]
  local steered <close> = start("--resign", "0", t.temp("idea.lua", text))
  t.equal(steered:genmove(go.board(9)), "B1")
  t.fails("oops", steered.genmove, steered, go.board(5))
  t.equal(steered:send "name", "gridlab")
end

-- A short clock overrides the playouts.
for _, settings in ipairs { "time_settings 1 0 0", "kgs-time_settings absolute 1" } do
  local input = t.temp("input", settings .. "\ngenmove b\ntime_left b 0 0\ngenmove b\n")
  local _, count = t.gridlab("gtp -v --playouts 1e8 < " .. input):gsub("after 1 playouts", "")
  t.equal(count, 2)
end

-- A program that answers everything, but does `deed` when asked for a move.
local function mock(deed, timeout)
  local code = [[
    for line in io.lines() do
      if line:find "^genmove" then %s else io.write(line == "name" and "= Mock" or "=", "\r\n\r\n") end
      io.flush()
    end]]
  return go.engine({ arg[-1], "-e", code:format(deed) }, { timeout = timeout })
end

local taken = go.board(9):play "E5"
local ended = ("it ended (exit %s: 3)"):format(t.is_windows and "code" or "status")
for deed, message in pairs {
  ["io.stderr:write 'bad luck' os.exit(3)"] = ('Mock: genmove white: %s after saying "bad luck"'):format(ended),
  ["print '= e5\\n'"] = "Mock played an illegal move, white e5: occupied",
  ["print '= Z9\\n'"] = "Mock played an illegal move, white Z9",
  ["print '? no\\n'"] = 'Mock refused "genmove white": no',
  ["print 'Thinking...'"] = 'Mock: genmove white: the answer "Thinking..." is not GTP',
  ["while true do io.write(('='):rep(1e6)) end"] = "Mock: genmove white: the answer is over 16 MB",
} do
  local program <close> = mock(deed)
  t.fails(message, program.genmove, program, taken)
end

local spaced <close> = mock [[print "= a\n \nb\n"]]
t.equal({ spaced:send "genmove b", spaced:send "name" }, { "a\n \nb", "Mock" })

local silent = mock("io.read()", 3)
t.fails("Mock: genmove white: no answer in 3 seconds", silent.genmove, silent, taken)
t.fails("Mock: it was stopped after a failure", silent.send, silent, "name")
t.fails(t.is_under_qemu and "status: 127" or "cannot start no-such-program", go.engine, "no-such-program --mode gtp")
t.fails("a quote is not closed", go.engine, "'gnugo")
engine:close()
t.fails("it is closed", send, "name")
