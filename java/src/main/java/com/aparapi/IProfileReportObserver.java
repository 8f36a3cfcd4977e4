package com.aparapi;

import com.aparapi.device.Device;
import java.lang.ref.WeakReference;

/** Receives the timings of each execute of one kernel class. */
public interface IProfileReportObserver {
    /** Called on the executing thread. The report is used again for that thread's next execute: clone it to keep it. */
    void receiveReport(Class<? extends Kernel> kernelClass, Device device, WeakReference<ProfileReport> report);
}
