#pragma OPENCL FP_CONTRACT OFF

typedef struct {
  int site, location, item[3], call_count;
  long values[8];
  int calls[64];
} kl_fault_record;

int kl_fault1(global kl_fault_record* record, int site, int location, int x, int y, int z, long value0) {
  if (atomic_cmpxchg(&record->site, 0, site + 1) != 0) return 1;
  record->location = location;
  record->item[0] = x;
  record->item[1] = y;
  record->item[2] = z;
  record->values[0] = value0;
  return 2;
}

__attribute__((reqd_work_group_size(16, 1, 1)))
kernel void run_(
    global int* data_,
    int kl_word0,
    global kl_fault_record* kl_record) {
  local int tile_[16] __attribute__((aligned(16)));
  int k_;
  int sum_;
  int total_;
  local int kl_stop[2];
  if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) kl_stop[0] = kl_stop[1] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  int step_ = 0;
  for (int kl_round = 0;; kl_round ^= 1) {
    if (step_ < 1) {
      k_ = 0;
      sum_ = 0;
    } else {
      if (step_ < 2) {
        total_ = (int)((uint)sum_ + tile_[(int)get_local_id(0) ^ 1]);
        step_ = 2;
        goto kl_meet;
      }
      k_ = (int)((uint)k_ + 1);
      sum_ = total_;
    }
    if (k_ < 3) {
      const int index_ = (int)((uint)(int)get_global_id(0) + k_);
      if (!((uint)index_ < (uint)kl_word0)) { kl_fault1(kl_record, 0, -1, (int)get_global_id(0), 0, 0, index_); goto kl_faulted; }
      tile_[(int)get_local_id(0)] = data_[index_];
      step_ = 1;
      goto kl_meet;
    }
    data_[(int)get_global_id(0)] = sum_;
    step_ = -1;
    goto kl_meet;
    kl_faulted:
    atomic_xchg(&kl_stop[kl_round], 1);
    kl_meet:
    barrier(CLK_LOCAL_MEM_FENCE);
    if (kl_stop[kl_round] | (step_ == -1)) return;
  }
}
