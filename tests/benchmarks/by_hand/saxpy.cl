#ifdef CPU
typedef float16 floats;
#else
typedef float4 floats;
#endif

kernel void run(global const floats* restrict x, global const floats* restrict y, global floats* restrict out) {
  int i = get_global_id(0);
  out[i] = 2.f * x[i] + y[i];
}
