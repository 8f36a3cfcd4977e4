package runner;

/** What one JVM reported of one workload: a time and a device, or else a failure. */
record Measurement(double milliseconds, String deviceType, String deviceName, String failure) {
    static Measurement failed(String why) {
        return new Measurement(Double.NaN, "", "", why);
    }

    /** Reads the line that {@code workloads.Main} prints. */
    static Measurement parse(String line) {
        String[] parts = line.split("\t", 4);
        return new Measurement(Double.parseDouble(parts[1]), parts[2], parts[3], null);
    }

    boolean succeeded() {
        return failure == null;
    }

    /** A time from another device is no comparison. */
    Measurement requireDevice(String name) {
        return !succeeded() || deviceName.equals(name) ? this : failed("ran on " + deviceName + ", not on " + name);
    }
}
