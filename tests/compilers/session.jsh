import dev.kernlift.compilers.Probe;

int[] table = {3, 1, 4, 1, 5};
int offset = 7;

record Pair(int low, int high) {}

int weigh(Pair pair) {
    return pair.low() * 31 + pair.high();
}

var kernel = new Probe() {
    @Override
    public long value(int i) {
        if (i == rejected) {
            throw new IllegalArgumentException("item " + i + " is rejected");
        }
        return weigh(new Pair(table[i % table.length], i + offset));
    }
};

kernel.verify();

// JShell redefines the method's class in place, so the kernel must notice that its code has changed.
int weigh(Pair pair) {
    return pair.low() - pair.high() * 5;
}

offset = 9;
kernel.verify();
/exit
