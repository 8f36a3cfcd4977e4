// Square matrices whose side is a multiple of 128. Each sum is added up in Java's order.

#ifdef CPU

// 4 x 16 cells a work item.
kernel void run(global const float* restrict a, global const float* restrict b, global float* restrict c, int n) {
  int i = get_global_id(1) * 4, j = get_global_id(0) * 16;
  float16 v0 = 0, v1 = 0, v2 = 0, v3 = 0;
  for (int k = 0; k < n; k++) {
    float16 y = vload16(0, b + k * n + j);
    v0 += a[k + i * n] * y;
    v1 += a[k + (i + 1) * n] * y;
    v2 += a[k + (i + 2) * n] * y;
    v3 += a[k + (i + 3) * n] * y;
  }
  vstore16(v0, 0, c + i * n + j);
  vstore16(v1, 0, c + (i + 1) * n + j);
  vstore16(v2, 0, c + (i + 2) * n + j);
  vstore16(v3, 0, c + (i + 3) * n + j);
}

#else

#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < count; index++)
// Where the r-th of a work item's eight rows or columns lies in its group's 128.
#define SPREAD(id, r) (id * 4 + r % 4 + r / 4 * 64)

// 8 x 8 cells a work item. Both operands go through local memory, and the next tiles are loaded meanwhile.
kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void run(global const float* restrict a, global const float* restrict b, global float* restrict c, int n) {
  local float ta[16][132] __attribute__((aligned(16))), tb[16][128] __attribute__((aligned(16)));
  int tx = get_local_id(0), ty = get_local_id(1), t = ty * 16 + tx;
  int i0 = get_group_id(1) * 128, j0 = get_group_id(0) * 128;
  float v[8][8] = {{0}}, na[8], nb[8];
  EACH(r, 8) {
    na[r] = a[(i0 + ty + 16 * r) * n + tx];
    nb[r] = b[(t / 128 + 2 * r) * n + j0 + t % 128];
  }
  for (int k0 = 0; k0 < n; k0 += 16) {
    EACH(r, 8) {
      ta[tx][ty + 16 * r] = na[r];
      tb[t / 128 + 2 * r][t % 128] = nb[r];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (k0 + 16 < n) {
      EACH(r, 8) {
        na[r] = a[(i0 + ty + 16 * r) * n + k0 + 16 + tx];
        nb[r] = b[(k0 + 16 + t / 128 + 2 * r) * n + j0 + t % 128];
      }
    }
    EACH(k, 16) {
      float x[8], y[8];
      EACH(r, 8) {
        x[r] = ta[k][SPREAD(ty, r)];
        y[r] = tb[k][SPREAD(tx, r)];
      }
      EACH(r, 8) EACH(s, 8) v[r][s] += x[r] * y[s];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  EACH(r, 8) EACH(s, 8) c[(i0 + SPREAD(ty, r)) * n + j0 + SPREAD(tx, s)] = v[r][s];
}

#endif
