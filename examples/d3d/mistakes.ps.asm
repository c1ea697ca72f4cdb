// input TEXCOORD0 0.xy float NONE
// output SV_Target0 0.xyzw float NONE
ps_4_0
dcl_constantbuffer cb0[2], immediateIndexed
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xy
dcl_output o0.xyzw
dcl_temps 1
sample r0.xyzw, v0.xyxx, t0.xyzw, s0
rcp r0.w, r0.w
if_nz r0.w
  mul o0.xyzw, r0.xyzw, cb0[4].xyzw
  ret
