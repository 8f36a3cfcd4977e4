import com.aparapi.Kernel;

/** A loop, a switch and a division, with the checks that Java makes. */
final class Loops extends Kernel {
    int[] data;
    int divisor;

    @Override
    public void run() {
        int sum = 0;
        for (int i = 0; i < getGlobalId(); i++) {
            switch (i & 3) {
                case 0:
                    sum += data[i] / divisor;
                    break;
                case 1:
                    sum = (byte) sum;
                    break;
                default:
                    sum--;
            }
        }
        data[getGlobalId()] = sum;
    }
}
