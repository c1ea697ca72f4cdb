// input SV_Position0 0.xyzw float POS
// input TEXCOORD0 1.xy float NONE
// output SV_Target0 0.xyzw float NONE
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[9], dynamicIndexed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v1.xy
dcl_output o0.xyzw
dcl_temps 3
mov r0.xyzw, l(0, 0, 0, 0)
mov r1.x, l(0)
loop
  ige r1.y, r1.x, l(8)
  breakc_nz r1.y
  mad r1.zw, cb0[r1.x + 1].xxxy, cb0[0].xxxy, v1.xxxy
  sample_l_indexable(texture2d)(float,float,float,float) r2.xyzw, r1.zwzz, t0.xyzw, s0, l(0)
  mad r0.xyzw, r2.xyzw, cb0[r1.x + 1].zzzz, r0.xyzw
  iadd r1.x, r1.x, l(1)
endloop
mul_sat o0.xyzw, |r0.xyzw|, l(0.125000, 0.125000, 0.125000, 1.000000)
ret
