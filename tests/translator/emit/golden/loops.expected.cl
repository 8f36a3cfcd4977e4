#pragma OPENCL FP_CONTRACT OFF

kernel void run_(
    global const float* restrict a_,
    global float* restrict out_,
    int n_) {
  float sum_, other_;
  int k_, t1, row_, column_, next_;
  if ((int)get_global_id(0) < n_) {
    k_ = 0;
    sum_ = 0.0f;
    other_ = 1.0f;
    #pragma unroll 4
    for (;;) {
      if (n_ <= k_) {
        row_ = 0;
        break;
      }
      t1 = (int)((uint)(int)get_global_id(0) * n_ + k_);
      {
        k_ = (int)((uint)k_ + 1);
        float t2 = other_ + a_[t1 + 1] * 0x1.99999ap-4f;
        other_ = sum_;
        sum_ = t2;
      }
    }
    while (row_ < n_) {
      column_ = 0;
      for (;;) {
        if (a_[column_] < sum_) {
          goto kl_block7;
        }
        next_ = (int)((uint)column_ + 1);
        if (row_ <= next_) {
          break;
        }
        column_ = next_;
      }
      row_ = (int)((uint)row_ + 1);
    }
    kl_block7:;
    out_[(int)get_global_id(0)] = sum_;
  }
}
