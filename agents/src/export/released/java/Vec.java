/** A position or a step, in metres. */
final class Vec {
    static final Vec ZERO = new Vec(0, 0);

    final double x;
    final double y;

    Vec(double x, double y) {
        this.x = x;
        this.y = y;
    }

    Vec plus(Vec other) {
        return new Vec(x + other.x, y + other.y);
    }

    Vec minus(Vec other) {
        return new Vec(x - other.x, y - other.y);
    }

    Vec times(double factor) {
        return new Vec(x * factor, y * factor);
    }

    double dot(Vec other) {
        return x * other.x + y * other.y;
    }

    double length() {
        return Math.sqrt(dot(this));
    }

    double distance(Vec other) {
        return minus(other).length();
    }

    Vec unit() {
        double length = length();
        return length > 0 ? new Vec(x / length, y / length) : ZERO;
    }

    Vec perpendicular() {
        return new Vec(-y, x);
    }
}
