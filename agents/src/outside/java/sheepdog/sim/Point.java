package sheepdog.sim;

/** A stand-in for the class of this name in the course's simulator. */
public class Point {
    public double x;
    public double y;

    public Point(double x, double y) {
        this.x = x;
        this.y = y;
    }

    // Players of the 2013 class use the rest too.
    public Point() {
        this(0, 0);
    }

    public Point(Point other) {
        this(other.x, other.y);
    }

    public boolean equals(Point other) {
        return x == other.x && y == other.y;
    }
}
