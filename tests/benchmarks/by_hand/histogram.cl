#define BINS 256

#ifdef CPU

// Each work item counts a stretch of the values by itself.
kernel void run(global const float* values, global int* bins, int length) {
  int counts[BINS] = {0};
  int share = length / get_global_size(0);
  values += get_global_id(0) * share;
  for (int i = 0; i < share; i++) counts[(int)(values[i] * BINS)]++;
  for (int bin = 0; bin < BINS; bin++) atomic_add(bins + bin, counts[bin]);
}

#else

// Each group, of BINS items, counts in local memory.
kernel void run(global const float* values, global int* bins, int length) {
  local int counts[BINS];
  int bin = get_local_id(0);
  counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < length; i += get_global_size(0)) atomic_inc(counts + (int)(values[i] * BINS));
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(bins + bin, counts[bin]);
}

#endif
