package mandelbrot;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/** Draws a spiral of the Mandelbrot set. Arguments: {@code [WIDTH [FILE]]}. */
public final class Main {
    private static final int LARGEST_WIDTH = 8192;
    private static final Mandelbrot.View SPIRAL = new Mandelbrot.View(-0.77560, -0.13662, 0.0032);

    private Main() {}

    public static void main(String[] args) {
        int width = args.length > 0 ? parse("width", args[0], LARGEST_WIDTH) : 1600;
        int height = Math.max(1, width * 9 / 16);
        Path file = Path.of(args.length > 1 ? args[1] : "mandelbrot.png").toAbsolutePath();
        int[] pixels = new int[width * height];
        Kernel kernel = new Mandelbrot(pixels, width, height, SPIRAL);

        // Opened first, so that a mistake in the name does not cost a picture.
        try (OutputStream out = Files.newOutputStream(file)) {
            long start = System.nanoTime();
            kernel.execute(Range.create2D(width, height));
            System.out.printf("Drew %d x %d pixels on %s in %.2f s, the kernel's build included%n", width, height,
                    describe(kernel.getTargetDevice()), (System.nanoTime() - start) / 1e9);
            BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
            image.setRGB(0, 0, width, height, pixels, 0, width);
            ImageIO.write(image, "png", out);
        } catch (IOException e) {
            System.err.println("Cannot write " + file + ": " + e);
            System.exit(1);
        }
        System.out.println("Wrote " + file);
    }

    private static int parse(String what, String text, int most) {
        int number = text.strip().matches("\\d{1,9}") ? Integer.parseInt(text.strip()) : 0;
        if (number < 1 || number > most) {
            System.err.println("The " + what + " must be a whole number from 1 to " + most + ", not '" + text + "'.");
            System.exit(2);
        }
        return number;
    }

    private static String describe(Device device) {
        return device instanceof OpenCLDevice openCl ? openCl.getName() : device.getShortDescription();
    }
}
