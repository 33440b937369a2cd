// Places a view's triangle in that view's part of the atlas: views are stacked, top row first.

uniform float views;

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 colour;
layout(location = 2) in int code;

flat out int drawn_code;
#if LIT || TEXTURED
out vec4 lit;
#endif

#if TEXTURED
uniform isampler2D materials;  // three texels to a material, folded into rows

layout(location = 3) in vec4 surface;  // u, v, material, brightness

out vec2 uv;
flat out ivec4 textures;  // start and power of the colour's, then of the emissive one
flat out vec4 emissive_and_cutoff;
flat out vec2 repeats;
#endif

void main() {
    float depth = position.z, view = position.w;
    float y = (position.y + depth * (2.0 * view + 1.0 - views)) / views;
    gl_Position = vec4(position.x, y, 2.0 * NEAR - depth, depth);  // so the depth buffer holds NEAR / depth
    gl_ClipDistance[0] = depth + position.y;
    gl_ClipDistance[1] = depth - position.y;
    drawn_code = code;
#if LIT || TEXTURED
    lit = colour;
#endif
#if TEXTURED
    int material = 3 * int(surface.z);
    uv = surface.xy;
    textures = texelFetch(materials, FOLDED(material), 0);
    emissive_and_cutoff = intBitsToFloat(texelFetch(materials, FOLDED(material + 1), 0)) * vec4(surface.www, 1.0);
    repeats = 1.0 - vec2(texelFetch(materials, FOLDED(material + 2), 0).xy);
#endif
}
