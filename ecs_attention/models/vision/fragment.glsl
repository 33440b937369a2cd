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
uniform isampler2D materials;  // three texels to a material, folded likewise

in vec2 uv;
flat in vec2 material_and_brightness;

ivec2 folded(int index) {
    return ivec2(index & (ROW - 1), index >> ROW_POWER);
}

vec4 nearest_texel(int start, int power, vec2 place, float squared_width) {
    int exponent = (floatBitsToInt(squared_width) >> 23) + 2 * power + 1 - 127;
    int own_power = power - min(max(exponent, 0) >> 1, power);
    int width = 1 << own_power;
    int skipped = ((2 << 2 * power) - (width << (own_power + 1))) & 0x55555555;
    ivec2 texel = ivec2(place * float(width));
    return texelFetch(texels, folded(start + skipped + (texel.y << own_power) + texel.x), 0);
}

vec4 shade() {
    int material = 3 * int(material_and_brightness.x);
    ivec4 textures = texelFetch(materials, folded(material), 0);
    vec4 emissive_and_cutoff = intBitsToFloat(texelFetch(materials, folded(material + 1), 0));
    bvec2 clamps = bvec2(texelFetch(materials, folded(material + 2), 0).xy);

    vec2 across = dFdx(uv), down = dFdy(uv);
    float squared_width = max(dot(across, across), dot(down, down));
    vec2 place = clamp(mix(fract(uv), uv, clamps), 0.0, 0.99999);
    vec4 colour = lit * nearest_texel(textures.x, textures.y, place, squared_width);
    if (max(colour.a, 0.0) < emissive_and_cutoff.w) discard;
    vec3 emissive = emissive_and_cutoff.rgb * material_and_brightness.y;
    if (emissive != vec3(0.0)) colour.rgb += emissive * nearest_texel(textures.z, textures.w, place, squared_width).rgb;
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
