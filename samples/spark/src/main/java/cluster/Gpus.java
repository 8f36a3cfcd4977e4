package cluster;

import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Maps Spark's addresses for the resource {@code gpu} to devices. An address is a position in {@link #all}. */
public final class Gpus {
    private Gpus() {}

    /** Prints what Spark expects of a discovery script. */
    public static void main(String[] args) {
        System.out.println(IntStream.range(0, all().size()).mapToObj(address -> "\"" + address + "\"")
                .collect(Collectors.joining(", ", "{\"name\": \"gpu\", \"addresses\": [", "]}")));
    }

    /** This machine's GPUs; if it has none, its OpenCL CPU devices stand in. */
    static List<OpenCLDevice> all() {
        List<OpenCLDevice> gpus = OpenCLDevice.listDevices(Device.TYPE.GPU);
        return gpus.isEmpty() ? OpenCLDevice.listDevices(Device.TYPE.CPU) : gpus;
    }

    /** Null if OpenCL shows this process no such device. */
    static OpenCLDevice at(String address) {
        List<OpenCLDevice> all = all();
        return address.matches("\\d{1,9}") && Integer.parseInt(address) < all.size()
                ? all.get(Integer.parseInt(address)) : null;
    }
}
