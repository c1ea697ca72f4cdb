vs_3_0
def c200, 3, 1, 0, 0.5
defi i0, 4, 0, 1, 0
dcl_position v0
dcl_blendindices v1
dcl_normal v2
dcl_texcoord v3
dcl_position o0
dcl_texcoord o1.xy
dcl_color o2
mul r0.x, v1.x, c200.x
mova a0.x, r0.x
m4x3 r1.xyz, v0, c16[a0.x]
mov r1.w, c200.y
m4x4 o0, r1, c0
m3x3 r2.xyz, v2, c16[a0.x]
nrm r3.xyz, r2
mov r4, c4
loop aL, i0
  dp3_sat r0.x, r3, -c8[aL]
  mad r4, r0.x, c12[aL], r4
endloop
mov o1.xy, v3
mov o2, r4
