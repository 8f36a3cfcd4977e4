#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void run_(
    global char* restrict bytes_,
    global double* restrict doubles_) {
  double4 wide_, limit_;
  int4 small_, low_;
  small_ = convert_int4(vload4(0, &bytes_[(int)get_global_id(0)]));
  wide_ = vload4(0, &doubles_[(int)get_global_id(0)]);
  limit_ = (double4)(0.5);
  low_ = convert_int4(wide_ < limit_);
  vstore4(convert_long4(low_) ? convert_double4(small_) : wide_, 0, &doubles_[(int)get_global_id(0)]);
  if (any(low_) != 0) {
    vstore4(convert_char4(as_int4(as_uint4(small_) + as_uint4(-low_))), 0, &bytes_[(int)get_global_id(0)]);
  }
}
