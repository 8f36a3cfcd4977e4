// The Java kernel without its bounds check.
kernel void run(global const float* restrict table, global const int* restrict indices, global float* restrict out) {
  int i = get_global_id(0);
  out[i] = table[indices[i]];
}
