-- Each file past a limit of docs/limits.md is refused with its name and the cause, in 1 GB of memory.
-- With the argument `times`, this also prints the processor time that each refusal took.
local t = require "tests.check"

local MB = 1 << 20
-- The emulators of `.ci/emulated` need more address space than this for themselves.
local LIMIT = os.getenv "GRIDLAB_TEST_SYSTEM" and "true" or "ulimit -v 1000000"

local function shell(command)
  local output, status = t.shell(("cd '%s' && %s"):format(t.temp "", command))
  assert(status == 0, output)
end

-- Reads a file by a line of Lua in which `path` is its name.
local function refuses(reader, path, cause)
  local script = "local path = ...\nlocal _, why = pcall(function() %s end)\nprint(os.clock(), why)"
  t.temp("read.lua", script:format(reader))
  local run = "cd '%s' && %s && %s --timeout 2m read.lua %s"
  local output = t.shell(run:format(t.temp "", LIMIT, t.binary, path))
  if arg[1] == "times" then io.write(path, "\t", output) end
  t.contains(output, cause)
  if not reader:find "io.open" then t.contains(output, path) end
end

local function refuses_text(reader, name, text, cause)
  t.temp(name, text)
  refuses(reader, name, cause)
  os.remove(t.temp(name))
end

local function gzip(text)
  t.temp("plain", text)
  shell "gzip -f plain"
  return t.read(t.temp "plain.gz")
end

local readers = {
  life = "life.load(path)",
  box = "iamond.load_box(path)",
  pieces = "iamond.load_pieces(path)",
  answers = "iamond.puzzle('##', iamond.pieces { '##' }):load_answers(path)",
  cover = "tiling.load_cover(path)",
  puzzle = "tiling.load_puzzle(path)",
  go = "go.load(path)",
  checkpoint = "lab.merge { path }",
}
local GAMES = "for _ in go.games(path, { on_error = function(_, why) error(why) end }) do end"

-- Sheer size: 10 GB in a gzip file, in a file with holes, and without end.
local zeros = gzip(("\0"):rep(MB))
t.temp("bomb.gz", zeros:rep(10000))
assert(io.open(t.temp "huge", "wb")):close()
shell "dd if=/dev/null of=huge bs=1048576 seek=10000"
for name, reader in lab.sorted(readers) do
  for _, path in ipairs { "bomb.gz", "huge", not t.is_windows and "/dev/zero" or nil } do
    refuses(reader, path, name == "go" and "limit of 64 MB" or "limit of 256 MB")
  end
end
t.contains(t.shell(("%s && %s '%s'"):format(LIMIT, t.binary, t.temp "bomb.gz")), "limit of 256 MB")

-- Archives.
shell "dd if=/dev/zero bs=1048576 count=300 2>/dev/null | gzip -1 >member.gz"
local member = t.read(t.temp "member.gz")
for name, size in lab.sorted { ["honest.zip"] = 300 * MB, ["lying.zip"] = 100 } do
  local data, crc = member:sub(11, -9), member:sub(-8, -5)
  local fields = ("<I2I2I2I4c4I4I4I2I2"):pack(20, 0, 8, 33 << 16, crc, #data, size, 5, 0)
  local entry = "PK\3\4" .. fields .. "a.sgf" .. data
  local index = "PK\1\2\20\0" .. fields .. ("\0"):rep(14) .. "a.sgf"
  local zip = entry .. index .. "PK\5\6" .. ("<I4I2I2I4I4I2"):pack(0, 1, 1, #index, #entry, 0)
  refuses_text(GAMES, name, zip, size > 100 and "limit of 256 MB" or "a.sgf")
  refuses_text(readers.life, name, (zip:gsub("a%.sgf", "a.rle")), size > 100 and "limit of 256 MB" or "a.rle")
end
for kind, cause in lab.sorted { ["0"] = "limit of 256 MB", L = "cannot read this tar archive" } do
  local function header(sum)
    local size = ("%011o"):format(8000 * MB)
    return ("c100c24c12c12c8c1c100c255"):pack("a.sgf", "", size, "0", sum, kind, "", "ustar  ")
  end
  local sum = 0
  for _, byte in ipairs { header((" "):rep(8)):byte(1, -1) } do
    sum = sum + byte
  end
  refuses_text(GAMES, "bomb.tar.gz", gzip(header(("%06o"):format(sum))) .. zeros:rep(8001), cause)
end

-- Life.
refuses_text("life.load_rule(path)", "long.rule", "@TABLE\n" .. ("#\n"):rep(2e6), "at most 2000000 lines")
refuses_text("life.load_rule(path)", "large.rule", "@TABLE\n" .. ("#"):rep(32 * MB), "at most 32 MB")
local function macrocell(levels)
  local lines = { "[M2]", "*$" }
  for level = 4, levels do
    lines[#lines + 1] = level .. (" " .. level - 3):rep(4)
  end
  return table.concat(lines, "\n")
end
local row, cells = {}, {}
for x = 1, 1500 do
  row[x] = x * 32 .. " Y\n"
end
for y = 1, 1500 do
  cells[y] = table.concat(row):gsub("Y", y * 32)
end
for _, case in ipairs {
  { "run.rle", "x = 1, y = 1\n1000000000000000000o!", "memory cap" },
  { "states.rle", "x = 1, y = 1, rule = /2/256\n" .. ("32000yO32$"):rep(1500) .. "!", "memory cap" },
  { "run.mcl", "#MCell 4.00\n#L 4000000000A", "memory cap" },
  { "count.rle", "x = 1, y = 1\n" .. ("9"):rep(100) .. "o!", "past 64 bits" },
  { "far.rle", "x = 1, y = 1\n9223372036854775808bo!", "64-bit" },
  { "blocks.rle", "x = 1, y = 1\n" .. ("32000o32$"):rep(1e4) .. "!", "memory cap" },
  { "solid.rle", "x = 1, y = 1\n" .. ("100000o$"):rep(1e5) .. "!", "memory cap" },
  { "lines.gz", gzip(("\n"):rep(MB)):rep(250), "limit of 32000000 lines" },
  { "old.rle", "#CXRLE Gen=9223372036854775808\nx = 1, y = 1\no!", "2^63 - 1" },
  { "grid.rle", "x = 1, y = 1, rule = B3/S23:T3000000000,1\no!", "0 to 2000000000" },
  { "rule.rle", "x = 1, y = 1, rule = B" .. ("3"):rep(10 * MB) .. "/S\no!", "at most 1000 characters" },
  { "remarks.rle", "x = 1, y = 1\no!\n" .. ("a\n"):rep(10 * MB), "1000000 lines of comments" },
  { "remarks.cells", ("!\n"):rep(2e6) .. "O", "1000000 lines of comments" },
  { "far.cells", "!Position: 9223372036854775807 0\nOO", "64-bit" },
  { "far.lif", "#Life 1.05\n#P 9223372036854775808 0\n*", "64-bit" },
  { "blocks.lif", "#Life 1.06\n" .. table.concat(cells), "memory cap" },
  { "blocks.apg", "xp2_" .. ("1yz"):rep(2.2e6), "memory cap" },
  { "itself.mc", "[M2]\n4 1 1 1 1\n", "node 1 has not been defined yet" },
  { "deep.mc", macrocell(121), "a level is from 1 to 120" },
  { "wide.mc", macrocell(120), "64-bit" },
  { "torus.mc", macrocell(30) .. "\n#R B3/S23:T2000000000", "memory cap" },
} do
  refuses_text(readers.life, table.unpack(case))
end

-- Exact cover.
local items = {}
for number = 1, 1e6 + 1 do
  items[number] = number
end
refuses_text(readers.cover, "items.dlx", table.concat(items, " "), "limit of 1000000 items")
refuses_text(readers.cover, "options.dlx", ("a\n"):rep(1e7 + 2), "limit of 10000000 options")
refuses_text(readers.cover, "name.dlx", ("a"):rep(MB), "at most 200 bytes")

-- Tiling.
local pieces = {}
for number = 1, 1e6 do
  pieces[number] = ("piece %d\ndirection 0 #\n"):format(number - 1)
end
local full = "***0***\n" .. ("8888888888888\n"):rep(13)
local large = "direction 0 " .. (("#"):rep(1000) .. "/"):rep(1000) .. "\n"
for _, case in ipairs {
  { "million.inp", "iNumPie= 1000000\n" .. full, "limit of 100000 pieces" },
  { "lying.inp", "iNumPie= 1\n" .. full:rep(110000), "limit of 100000 pieces" },
  { "cells.inp", "iNumPie= 100000\n" .. full:rep(1e5), "at most 2000000 cells" },
  { "million.pie", "gridlab pieces 1\ncount 1000000\n" .. table.concat(pieces), "limit of 100000 pieces" },
  { "cells.pie", "gridlab pieces 1\ncount 3\n" .. ("012"):gsub(".", "piece %0\n" .. large), "at most 2000000 cells" },
  { "copies.pie", "gridlab pieces 1\ncount 1\npiece 0\ncopies 3000000 3000000\n", "limit of 2000000" },
} do
  refuses_text(readers.pieces, table.unpack(case))
end
for _, case in ipairs {
  { "wide.box", ("0"):rep(10 * MB), "4096 columns" },
  { "tall.box", ("808\n"):rep(1e6), "4096 columns and rows" },
  { "cells.box", (("0"):rep(4000) .. "\n"):rep(4000), "1000000 cells" },
  { "drawn.box", (("#"):rep(4000) .. "\n"):rep(4000), "1000000 cells" },
} do
  refuses_text(readers.box, table.unpack(case))
end
refuses_text("tiling.cube.load(path)", "layers.box", ("#\n\n"):rep(1e6), "4096 columns and rows")
local far = ("."):rep(4000) .. "#" .. ("/."):rep(4000) .. "#"
refuses_text("tiling.cube.load(path)", "sparse.box", "#//" .. far, "at most 16777216 cells")
local function burrtools(voxel)
  local problem = '<problems><problem><result id="0"/></problem></problems>'
  return ("<puzzle><shapes>%s</shapes>%s</puzzle>"):format(voxel, problem)
end
for _, case in ipairs {
  { "deep.xmpuzzle", ("<a>"):rep(MB), "100 levels" },
  { "wide.xmpuzzle", burrtools '<voxel x="5000" y="1" z="1"/>', "at most 4096 cells" },
  { "bounds.xmpuzzle", burrtools '<voxel x="4000" y="4000" z="4000"/>', "at most 16777216 cells" },
  { "cells.xmpuzzle", burrtools('<voxel x="1024" y="1024" z="1">' .. ("#"):rep(MB) .. "</voxel>"), "1000000 cells" },
  { "shapes.xmpuzzle", burrtools(('<voxel x="0" y="0" z="0"/>'):rep(100002)), "limit of 100000 shapes" },
} do
  refuses_text(readers.puzzle, table.unpack(case))
end
refuses_text(readers.answers, "many.ans", "***0***\n" .. ("0 (0 0) 0\n"):rep(1e6), "used 2 times")
refuses_text(readers.answers, "far.ans", "***0***\n0 (1000000000000000000 0) 0\n", "outside every box")

-- Go.
for _, case in ipairs {
  { "size.sgf", "(;SZ[1000000])", "52" },
  { "nodes.sgf", "(" .. (";"):rep(10 * MB) .. ")", "5000000 nodes" },
  { "deep.sgf", ("(;"):rep(10 * MB), "5000000 nodes" },
  { "setup.sgf", "(;SZ[52]AB" .. ("[aa:ZZ]"):rep(1e6) .. ")", "5000000 points" },
  { "long.sgf.gz", gzip "(;C[" .. zeros:rep(10000), "64 MB" },
  { "long.gib.gz", gzip "\\HS\n" .. zeros:rep(10000), "8 MB" },
  { "long.ngf", ("PMABBREER\n"):rep(MB), "8 MB" },
  { "long.ugf", "[Header]\n" .. ("Hdcp=0\n"):rep(2 * MB), "8 MB" },
  { "name.sgf", "(;C[]" .. ("a"):rep(MB) .. ("[]"):rep(1e6) .. ")", "at most 40 letters" },
} do
  refuses_text(readers.go, table.unpack(case))
end
refuses_text("go.board(io.open(path):read 'a')", "wide.txt", ("."):rep(100 * MB), "52")
refuses_text("go.board(io.open(path):read 'a')", "tall.txt", (".\n"):rep(20 * MB), "52")
refuses_text("lab.json.decode(io.open(path):read 'a')", "deep.json", ("["):rep(MB), "recursion limit")
