/** The matmul sample as a module that neither exports nor opens anything. */
module matmul {
    requires dev.kernlift;
}
