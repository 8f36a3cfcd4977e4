#pragma OPENCL FP_CONTRACT OFF

kernel void run_(
    global int* restrict out_) {
  int x_, y_, entry_, z_;
  if ((int)get_global_id(0) < 5) {
    x_ = (int)get_global_id(0);
    entry_ = 0;
  } else {
    y_ = (int)get_global_id(0);
    entry_ = 1;
  }
  for (;;) {
    if (entry_ < 1) {
      y_ = (int)((uint)x_ * 3);
      entry_ = 1;
    } else {
      z_ = (int)((uint)y_ + 1);
      if (100 <= z_) {
        break;
      }
      x_ = z_;
      entry_ = 0;
    }
  }
  out_[(int)get_global_id(0)] = z_;
}
