package workloads;

import java.util.ArrayList;
import java.util.List;

/** Runs what a job queues on a {@link HandDevice}, with the copies that it needs. */
final class HandEngine implements Engine {
    private final Job job;
    private final HandDevice device;
    private final Runnable launches;
    private final boolean resident;
    private final List<HandDevice.Buffer> sent = new ArrayList<>();
    private final List<HandDevice.Buffer> fetched = new ArrayList<>();

    HandEngine(Job job, HandDevice device, Runnable launches, boolean resident) {
        this.job = job;
        this.device = device;
        this.launches = launches;
        this.resident = resident;
        for (HandDevice.Buffer buffer : device.buffers()) {
            if (buffer.isRead()) {
                buffer.copyFromArray();
                sent.add(buffer);
            }
            if (buffer.isWritten()) {
                fetched.add(buffer);
            }
        }
        sent.forEach(HandDevice.Buffer::send);
        device.await();
    }

    @Override
    public void refresh() {
        fetched.stream().filter(HandDevice.Buffer::isRead).forEach(HandDevice.Buffer::copyFromArray);
    }

    @Override
    public void run() {
        if (!resident) {
            sent.forEach(HandDevice.Buffer::send);
        }
        launches.run();
        if (!resident) {
            fetched.forEach(HandDevice.Buffer::fetch);
        }
        device.await();
    }

    @Override
    public String[] finish() {
        fetched.forEach(HandDevice.Buffer::fetch);
        device.await();
        fetched.forEach(HandDevice.Buffer::copyToArray);
        job.adoptFromHand();
        return new String[] {device.isCpu() ? "CPU" : "GPU", device.name()};
    }
}
