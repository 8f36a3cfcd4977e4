#ifdef CPU

// Sixteen pixels a work item, which go on until the last has escaped.
kernel void run(global int16* steps, int side) {
  int16 i = (int)get_global_id(0) * 16 + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  float16 cx = 3.f * convert_float16(i % side) / (float)side - 2.f;
  float16 cy = 3.f * convert_float16(i / side) / (float)side - 1.5f;
  float16 x = 0, y = 0;
  int16 n = 0, live = -1;
  while (any(live &= (n < 1000) & (x * x + y * y < 4.f))) {
    float16 t = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = t;
    n -= live;
  }
  steps[get_global_id(0)] = n;
}

#else

kernel void run(global int* steps, int side) {
  int i = get_global_id(0), n = 0;
  float cx = 3.f * (i % side) / side - 2.f, cy = 3.f * (i / side) / side - 1.5f, x = 0, y = 0;
  while (n < 1000 && x * x + y * y < 4.f) {
    float t = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = t;
    n++;
  }
  steps[i] = n;
}

#endif
