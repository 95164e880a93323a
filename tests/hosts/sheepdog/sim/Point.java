package sheepdog.sim;

/** A stand-in for the class of this name in the course's simulator. */
public class Point {
    public double x;
    public double y;

    public Point(double x, double y) {
        this.x = x;
        this.y = y;
    }
}
