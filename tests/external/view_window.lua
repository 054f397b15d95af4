-- The desktop window under Xvfb: xdotool sends the keys and the mouse, and the pixels are read from
-- the server's frame buffer.

local t = require "tests.check"

local WHITE, INK, FOOTER, WOOD, BLACK_STONE = 0xffffff, 0x1c1f26, 0xe4e4e4, 0xe9c98b, 0x121212

-- A process that is ended with its scope, unless its pipe has been closed.
local function start(command)
  local pipe = assert(io.popen("echo $$; exec " .. command))
  local id = pipe:read "l"
  return setmetatable({ pipe = pipe }, {
    __close = function()
      if io.type(pipe) == "file" then t.shell("kill " .. id) end
    end,
  })
end

local buffer = t.temp "Xvfb_screen0"
local xvfb = "Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1200x800x24 -fbdir '%s' 2>/dev/null"
local server <close> = start(xvfb:format(buffer:match "(.*)/"))
local display = "env DISPLAY=:" .. assert(server.pipe:read "l", "Xvfb did not start")

local function xdotool(words)
  local output, status = t.shell(("%s timeout 60 xdotool %s"):format(display, words))
  assert(status == 0, "xdotool: " .. output)
  return output
end

local function pixel(x, y)
  local file <close> = assert(io.open(buffer, "rb"))
  local header = { string.unpack(">" .. ("I4"):rep(20), file:read(80)) }
  local size, line_bytes, colors = header[1], header[13], header[20]
  file:seek("set", size + 12 * colors + y * line_bytes + 4 * x)
  return string.unpack(header[8] == 0 and "<I4" or ">I4", file:read(4)) & 0xffffff
end

local function expect(color, x, y)
  local deadline = lab.clock() + 30
  while pixel(x, y) ~= color do
    assert(lab.clock() < deadline, ("pixel %d, %d is %06x, not %06x"):format(x, y, pixel(x, y), color))
    os.execute "sleep 0.02"
  end
end

-- Opens a viewer in the screen's corner, with the pointer, and so the keyboard, on it.
local function open(code)
  local viewer = start(("%s %s '%s'"):format(display, t.binary, t.temp("viewer.lua", code)))
  viewer.window = xdotool("search --sync --onlyvisible --name gridlab"):match "%d+"
  xdotool(("windowmove %s 0 0 mousemove 300 200"):format(viewer.window))
  return viewer
end

local function quit(viewer)
  xdotool "key q"
  local output = viewer.pipe:read "a"
  assert(viewer.pipe:close())
  return output
end

-- The button is polled, so on a busy machine it must stay down for a while.
local function click(x, y) xdotool(("mousemove %d %d sleep 0.3 mousedown 1 sleep 0.5 mouseup 1"):format(x, y)) end

do
  local viewer <close> = open [[
    local u = life.parse "3o!":shift(-1, 0):view { window = true }
    print(u:generation(), u:population(), u:get(5, 3))]]
  -- The middle of a cell in the first view, which has 16 pixels to each.
  local function cell(x, y) return (31 + x) * 16 + 8, (20 + y) * 16 + 8 end
  expect(INK, cell(-1, 0))
  expect(WHITE, cell(0, -1))
  xdotool "key n"
  expect(INK, cell(0, -1))
  expect(WHITE, cell(-1, 0))
  click(cell(5, 3))
  expect(INK, cell(5, 3))
  xdotool "key Right"
  expect(INK, cell(1, 3))
  xdotool "mousemove 104 104 sleep 0.3 mousedown 1 sleep 0.5 mousemove 264 104 sleep 0.5 mouseup 1"
  expect(INK, cell(11, 3))
  -- Zooming in on the blinker makes it twice as long.
  expect(WHITE, cell(6, -2))
  xdotool(("mousemove %d %d sleep 0.3 click 4"):format(cell(6, 0)))
  expect(INK, cell(6, -2))
  xdotool(("windowsize %s 600 400 mousemove 100 100"):format(viewer.window))
  expect(FOOTER, 590, 398)
  t.equal(quit(viewer), "1\t4\ttrue\n")
end

do
  local viewer <close> = open "print(go.board(9):view { window = true }:last_move())"
  -- The middle of the space beside the panel is the middle of the board.
  expect(WOOD, 362 + 12, 336 + 12)
  click(362, 336)
  expect(BLACK_STONE, 362 + 12, 336 + 12)
  t.equal(quit(viewer), "black\tE5\n")
end
