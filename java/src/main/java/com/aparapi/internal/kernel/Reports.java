package com.aparapi.internal.kernel;

import com.aparapi.Config;
import com.aparapi.Kernel;
import com.aparapi.ProfileInfo;
import com.aparapi.device.Device;
import dev.kernlift.internal.chain.Log;
import dev.kernlift.internal.chain.Warnings;
import dev.kernlift.internal.launch.DeviceEvent;
import dev.kernlift.internal.launch.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** The tables and lines that the manager and the properties of {@link Config} ask for. */
public final class Reports {
    private static boolean csvStarted;

    private Reports() {
    }

    /** A device's events as the Aparapi API gives them. */
    public static List<ProfileInfo> profileInfo(List<DeviceEvent> events) {
        List<ProfileInfo> infos = new ArrayList<>();
        for (DeviceEvent event : events) {
            ProfileInfo.TYPE type = event.kind() == DeviceEvent.Kind.READ ? ProfileInfo.TYPE.R
                    : event.kind() == DeviceEvent.Kind.WRITE ? ProfileInfo.TYPE.W : ProfileInfo.TYPE.X;
            infos.add(new ProfileInfo(
                    event.label(), type.ordinal(), event.started(), event.ended(), event.submitted(), event.queued()));
        }
        return infos;
    }

    static void printSummaryOnExit() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            StringBuilder text = new StringBuilder();
            KernelManager.instance().reportProfilingSummary(text);
            System.out.print(text);
        }, "kernlift-profiles"));
    }

    static void showSource(Kernel kernel, Outcome outcome) {
        if (outcome.source().isPresent() && Warnings.isFirst(kernel.getClass(), "source")) {
            System.out.println(outcome.source().get());
        }
    }

    static void afterExecute(Kernel kernel, Device device, KernelDeviceProfile profile, Outcome outcome) {
        String name = kernel.getClass().getName();
        if (Config.enableExecutionModeReporting) {
            System.out.println(name + " ran on " + device.getShortDescription() + ", mode "
                    + kernel.getExecutionMode());
        }
        if (Config.dumpProfileOnExecution) {
            System.out.println(name + ":\n" + KernelDeviceProfile.getTableHeader() + "\n"
                    + profile.getLastAsTableRow());
        }
        if (Config.enableProfilingCSV && outcome != null) {
            appendCsv(name, profileInfo(outcome.events()));
        }
    }

    static void appendUsage(StringBuilder text, KernelPreferences preferences, KernelProfile profile, boolean times) {
        text.append(preferences.getKernelClass().getName()).append(":\n  ran on ").append(names(profile.getDevices()));
        text.append("\n  prefers ").append(names(preferences.getPreferredDevices(null)));
        text.append("\n  failed on ").append(names(preferences.getFailedDevices())).append('\n');
        if (times) {
            appendTimes(text, profile);
        }
    }

    static void appendTimes(StringBuilder text, KernelProfile profile) {
        text.append(KernelDeviceProfile.getTableHeader()).append('\n');
        for (KernelDeviceProfile each : profile.getDeviceProfiles()) {
            text.append(each.getAverageAsTableRow()).append('\n');
        }
    }

    /** Such as <code>{NVIDIA&lt;GPU&gt;|Java Thread Pool}</code>. */
    static String names(Iterable<Device> devices) {
        StringJoiner text = new StringJoiner("|", "{", "}");
        for (Device device : devices) {
            text.add(device.getShortDescription());
        }
        return text.toString();
    }

    private static synchronized void appendCsv(String kernel, List<ProfileInfo> events) {
        StringBuilder text = new StringBuilder(csvStarted ? "" : "kernel,type,label,queued,submit,start,end\n");
        for (ProfileInfo event : events) {
            text.append(quoted(kernel)).append(',').append(event.getType()).append(',');
            text.append(quoted(event.getLabel()));
            text.append(',').append(event.getQueued()).append(',').append(event.getSubmit()).append(',');
            text.append(event.getStart()).append(',').append(event.getEnd()).append('\n');
        }
        Path file = Path.of("kernlift-profile-" + ProcessHandle.current().pid() + ".csv");
        try {
            Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            csvStarted = true;
        } catch (IOException e) {
            if (Warnings.isFirst(Reports.class, "csv")) {
                Log.logger().warning("cannot write the profile " + file.toAbsolutePath() + ": " + e);
            }
        }
    }

    private static String quoted(String field) {
        return '"' + field.replace("\"", "\"\"") + '"';
    }
}
