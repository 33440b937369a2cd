// Places a view's triangle in that view's part of the atlas: views are stacked, top row first.

uniform float views;

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 colour;
layout(location = 2) in vec4 surface;
layout(location = 3) in int code;

flat out int drawn_code;
#if LIT || TEXTURED
out vec4 lit;
#endif
#if TEXTURED
out vec2 uv;
flat out vec2 material_and_brightness;
#endif

void main() {
    float depth = position.z, view = position.w;
    // The depth buffer then holds NEAR / depth.
    gl_Position = vec4(position.x, (position.y + depth * (2.0 * view + 1.0 - views)) / views, 2.0 * NEAR - depth, depth);
    gl_ClipDistance[0] = depth + position.y;
    gl_ClipDistance[1] = depth - position.y;
    drawn_code = code;
#if LIT || TEXTURED
    lit = colour / 255.0;
#endif
#if TEXTURED
    uv = surface.xy;
    material_and_brightness = surface.zw;
#endif
}
