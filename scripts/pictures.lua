-- Draws one picture of each world, as the README shows them.
--
-- It writes life.png, iamond.png and go.png into FOLDER, or here. Copy it as a start for figures
-- of your own.

local options, folders = lab.options({
  format = { default = "png", choices = { "png", "svg" }, help = "The kind of file" },
}, { usage = "[FOLDER]" })
local folder = folders[1] or "."
lab.make_folder(folder)

---@param name string
---@param thing life.Universe|iamond.Answer|go.Board
---@param how table The options of `save`.
local function save(name, thing, how)
  local path = ("%s/%s.%s"):format(folder, name, options.format)
  thing:save(path, how)
  print(path)
end

-- Gosper's gun, long enough after its start to show the stream.
local gun = life.pattern "glidergun"
local x, y = gun:bounds()
save("life", gun:step(134), { region = { x - 3, y - 3, 58, 44 }, scale = 8 })

-- The twelve hexiamonds in a trefoil.
local puzzle = iamond.puzzle(iamond.box "trefoil", iamond.polyiamonds(6))
save("iamond", assert(puzzle:first()), {})

-- A game in the middle, with who is likely to own each point.
local game = go.pattern "selfplay"
save("go", game:board(game:length() // 2), { numbers = true, overlay = "ownership" })
