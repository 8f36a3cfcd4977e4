#ifdef CPU

// A row a work item. The last vector overlaps the one before it.
kernel void run(global float* grid, int side, int pass) {
  int y = get_global_id(0);
  if (y == 0 || y == side - 1) return;
  global const float* from = grid + ((pass & 1) * side + y) * side;
  global float* to = grid + ((~pass & 1) * side + y) * side;
  for (int next = 1; next < side - 1; next += 16) {
    int x = min(next, side - 17);
    float16 sum = vload16(0, from + x - 1) + vload16(0, from + x + 1) + vload16(0, from + x - side) +
                  vload16(0, from + x + side);
    vstore16(0.25f * sum, 0, to + x);
  }
}

#else

// Four cells a work item. The cells on the edge stay zero.
kernel void run(global float4* grid, int side, int pass) {
  int x = get_global_id(0), y = get_global_id(1), width = side / 4;
  if (y == 0 || y == side - 1) return;
  global const float4* from = grid + ((pass & 1) * side + y) * width + x;
  float4 here = from[0];
  float4 next = 0.25f * ((float4)(from[-1].w, here.xyz) + (float4)(here.yzw, from[1].x) + from[-width] + from[width]);
  if (x == 0) next.x = 0;
  if (x == width - 1) next.w = 0;
  grid[((~pass & 1) * side + y) * width + x] = next;
}

#endif
