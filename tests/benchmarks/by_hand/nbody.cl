#ifdef CPU

// Sixteen bodies a work item.
kernel void run(global const float* restrict p, global float* restrict f, int n) {
  int i = 48 * get_global_id(0);
  float t[3][16];
  for (int l = 0; l < 48; l++) t[l % 3][l / 3] = p[i + l];
  float16 x = vload16(0, t[0]), y = vload16(0, t[1]), z = vload16(0, t[2]), fx = 0, fy = 0, fz = 0;
  for (int j = 0; j < 3 * n; j += 3) {
    float16 dx = p[j] - x, dy = p[j + 1] - y, dz = p[j + 2] - z;
    float16 v = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f), s = v * v * v;
    fx += s * dx;
    fy += s * dy;
    fz += s * dz;
  }
  vstore16(fx, 0, t[0]);
  vstore16(fy, 0, t[1]);
  vstore16(fz, 0, t[2]);
  for (int l = 0; l < 48; l++) f[i + l] = t[l % 3][l / 3];
}

#else

// Two bodies a work item, and the others in local memory, 128 at a time.
kernel void run(global const float* restrict p, global float* restrict f, int n) {
  local float4 tile[128];
  int l = get_local_id(0), base = get_group_id(0) * 256 + l;
  float3 own[2] = {vload3(base, p), vload3(base + 128, p)};
  float fx[2] = {0}, fy[2] = {0}, fz[2] = {0};
  for (int j0 = 0; j0 < n; j0 += 128) {
    tile[l] = (float4)(vload3(j0 + l, p), 0);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
    for (int j = 0; j < 128; j++) {
      float4 q = tile[j];
#pragma unroll
      for (int r = 0; r < 2; r++) {
        float dx = q.x - own[r].x, dy = q.y - own[r].y, dz = q.z - own[r].z;
        float v = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f), s = v * v * v;
        fx[r] += s * dx;
        fy[r] += s * dy;
        fz[r] += s * dz;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int r = 0; r < 2; r++) vstore3((float3)(fx[r], fy[r], fz[r]), base + 128 * r, f);
}

#endif
