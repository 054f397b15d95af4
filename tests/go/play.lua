-- Plays a list of vertices, such as "C3 D3 pass", on a board, and returns the board.
return function(board, moves)
  for vertex in moves:gmatch "%S+" do
    board:play(vertex)
  end
  return board
end
