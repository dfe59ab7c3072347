// Makes a dynamic body in Box2D 2.4 of each outline on standard input, and prints its mass and inertia.
// An outline is its number of pieces; a piece is its number of vertices, then their coordinates.
#include <box2d/box2d.h>

#include <algorithm>
#include <cstdio>

int main() {
    for (int pieces; std::scanf("%d", &pieces) == 1;) {
        b2World world({0.0f, -10.0f});
        b2BodyDef definition;
        definition.type = b2_dynamicBody;
        b2Body* body = world.CreateBody(&definition);
        while (pieces-- > 0) {
            int count;
            b2Vec2 points[b2_maxPolygonVertices];
            if (std::scanf("%d", &count) != 1 || count > b2_maxPolygonVertices) return 2;
            for (int i = 0; i < count; i++) {
                if (std::scanf("%f %f", &points[i].x, &points[i].y) != 2) return 2;
            }
            b2PolygonShape shape;
            shape.Set(points, count);
            std::rotate(points, std::find(points, points + count, shape.m_vertices[0]), points + count);
            if (shape.m_count != count || !std::equal(points, points + count, shape.m_vertices)) return 3;
            if (!shape.Validate()) return 4;
            body->CreateFixture(&shape, 1.0f);
        }
        world.Step(1.0f / 60.0f, 1, 1);
        std::printf("%g %g\n", body->GetMass(), body->GetInertia());
    }
}
