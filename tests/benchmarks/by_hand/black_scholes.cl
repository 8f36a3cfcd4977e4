#ifdef CPU
typedef float16 floats;
#else
typedef float floats;
#endif

floats normal(floats d) {
  floats t = 1.f / (1.f + 0.2316419f * fabs(d));
  floats tail = 0.3989423f * exp(-0.5f * d * d) * t *
                (0.3193815f + t * (-0.3565638f + t * (1.781478f + t * (-1.821256f + t * 1.330274f))));
  return d > 0.f ? 1.f - tail : tail;
}

kernel void run(global const floats* restrict spot, global floats* restrict call) {
  floats s = 1.f + spot[get_global_id(0)];
  floats d = (log(s / 1.5f) + 0.065f) / 0.3f;
  call[get_global_id(0)] = s * normal(d) - 1.5f * exp(-0.02f) * normal(d - 0.3f);
}
