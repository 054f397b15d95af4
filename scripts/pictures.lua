-- Draws one picture of each world, as the README shows them.
--
-- It writes life.png, iamond.png and go.png into a folder that must exist. Copy it as a start for
-- figures of your own.

local options, folders = lab.options({
  format = { default = "png", choices = { "png", "svg" }, help = "The kind of file" },
}, { usage = "[FOLDER]" })

---@param name string
---@param thing life.Universe|lab.Sheet|go.Board
---@param how table The options of `save`.
local function save(name, thing, how)
  local path = ("%s/%s.%s"):format(folders[1] or ".", name, options.format)
  thing:save(path, how)
  print(path)
end

-- Gosper's gun, long enough after its start to show the stream.
local gun = life.pattern "glidergun"
local x, y = gun:bounds()
save("life", gun:step(150), { region = { x - 3, y - 3, 58, 44 }, scale = 8 })

-- Four of the ways in which the twelve hexiamonds fill a rhombus.
local answers = {}
local puzzle = iamond.puzzle(iamond.box "rhombus", iamond.polyiamonds(6))
for seed = 1, 4 do
  answers[seed] = puzzle:first { seed = seed }
end
save("iamond", lab.sheet(answers, { columns = 2, captions = false }), { scale = 30 })

-- A game in the middle, with who is likely to own each point.
local game = go.pattern "selfplay"
save("go", game:board(game:length() // 2), { numbers = true, overlay = "ownership" })
