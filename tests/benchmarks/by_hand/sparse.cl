// The Java kernel without its bounds checks.
kernel void run(global const int* restrict starts, global const int* restrict columns,
                global const float* restrict entries, global const float* restrict vector,
                global float* restrict out) {
  int row = get_global_id(0);
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; k++) sum += entries[k] * vector[columns[k]];
  out[row] = sum;
}
