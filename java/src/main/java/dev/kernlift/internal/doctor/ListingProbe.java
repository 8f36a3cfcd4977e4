package dev.kernlift.internal.doctor;

import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.device.Devices;
import dev.kernlift.internal.device.Machine;
import java.io.IOException;

/** A child process that lists the devices as a user's program would, and examines what is missing. */
final class ListingProbe {
    private ListingProbe() {
    }

    /** Takes the file for its result. */
    public static void main(String[] arguments) throws IOException {
        ProbeFile file = ProbeFile.start(arguments[0]);
        Probe probe = new Probe();
        if (NativeLibrary.isLoaded()) {
            probe.listed(Machine.library(), Machine.platforms(), Devices.all());
            probe.found(Devices.discoveryFindings());
            // What follows calls drivers that the loader gave up on. If one crashes, the list is still good.
            file.write(probe);
            probe.found(Machine.examine(true));
            if (!Devices.hiddenGpus().isEmpty()) {
                probe.noteHiddenGpu();
            }
        } else {
            probe.found(Devices.diagnostics());
        }
        file.writeAndHalt(probe);
    }
}
