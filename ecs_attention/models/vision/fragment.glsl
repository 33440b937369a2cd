// The colour and id of a pixel. shading.py says the same for the rasteriser.

flat in int drawn_code;
#if LIT || TEXTURED
in vec4 lit;
#endif

layout(location = 0) out int id;
#if LIT
layout(location = 1) out vec4 pixel;
#endif

#if TEXTURED
uniform sampler2D texels;  // the library's flat run, folded into rows

in vec2 uv;
flat in ivec4 textures;
flat in vec4 emissive_and_cutoff;
flat in vec2 repeats;

vec4 nearest_texel(int start, int power, vec2 place, float squared_width) {
    int exponent = (floatBitsToInt(squared_width) >> 23) + 2 * power + 1 - 127;
    int own_power = power - min(max(exponent, 0) >> 1, power);
    int width = 1 << own_power;
    int skipped = ((2 << 2 * power) - (width << (own_power + 1))) & 0x55555555;
    ivec2 texel = ivec2(place * float(width));
    return texelFetch(texels, FOLDED(start + skipped + (texel.y << own_power) + texel.x), 0);
}

vec4 shade() {
    vec2 across = dFdx(uv), down = dFdy(uv);
    float squared_width = max(dot(across, across), dot(down, down));
    vec2 place = clamp(uv - repeats * floor(uv), 0.0, 0.99999);
    vec4 colour = lit * nearest_texel(textures.x, textures.y, place, squared_width);
#if SPECIAL
    if (max(colour.a, 0.0) < emissive_and_cutoff.w) discard;
    colour.rgb += emissive_and_cutoff.rgb * nearest_texel(textures.z, textures.w, place, squared_width).rgb;
#endif
    return colour;
}
#endif

void main() {
    id = drawn_code;
#if TEXTURED
    vec4 colour = shade();
#elif LIT
    vec4 colour = lit;
#endif
#if LIT
    pixel = vec4(colour.rgb, 1.0);
#endif
}
