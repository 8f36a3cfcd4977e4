#pragma OPENCL FP_CONTRACT OFF

float kl_min_float(float a, float b) {
  return a == b ? as_float(as_int(a) | as_int(b)) : ((a < b) | (a != a)) ? a : b;
}

int kl_to_int_float(float a) {
  return convert_int_sat(a != a ? (float)(0) : a);
}

kernel void run_(
    global const char* restrict bytes_,
    global int* restrict ints_,
    global const float* restrict floats_) {
  bool more_;
  float float_, small_, t1, growing_, next_;
  int byte_, int_, mean_, too_large_, quotient_, maybe_nan_, rounded_up_, grown_;
  int2 pair_, swapped_;
  byte_ = (int)bytes_[(int)get_global_id(0)];
  int_ = ints_[(int)get_global_id(0)];
  float_ = floats_[(int)get_global_id(0)];
  small_ = (float)byte_;
  t1 = small_ + (float)((uint)int_ >> 24) * 0.5f;
  mean_ = (int)(t1 / 3.0f);
  ints_[0] = mean_;
  too_large_ = kl_to_int_float(small_ * 0x1p+24f);
  ints_[1] = too_large_;
  quotient_ = kl_to_int_float(t1 / small_);
  ints_[2] = quotient_;
  maybe_nan_ = kl_to_int_float(kl_min_float(float_, small_));
  ints_[3] = maybe_nan_;
  rounded_up_ = kl_to_int_float((float)int_);
  ints_[4] = rounded_up_;
  pair_ = convert_int2(vload2(0, &bytes_[(int)get_global_id(0)]));
  swapped_ = convert_int2((char2)((char)(int)convert_char2(pair_).s1, (char)(int)convert_char2(pair_).s0));
  vstore2(swapped_, 0, &ints_[6]);
  growing_ = small_;
  for (;;) {
    grown_ = kl_to_int_float(growing_);
    ints_[5] = grown_;
    next_ = growing_ * 2.0f;
    more_ = next_ < float_;
    if (!more_) {
      break;
    }
    growing_ = next_;
  }
}
