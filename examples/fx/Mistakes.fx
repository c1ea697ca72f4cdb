// Five mistakes, three of them in one function, and two things that ReShade would let pass.
//
//   shadevet check examples/fx/Mistakes.fx

#include "Screen.fxh"

#define TAP(uv, step) tex2D(Screen::Color, uv, step).rgba

uniform float Strength < ui_type = "slider"; > = 0.5
uniform float Seed = 1.0 / 0xFFFFFFFFu;

float3 Sharpen(float4 position : SV_Position, float2 uv : TEXCOORD) : SV_Target
{
	float3 color = tex2D(Screen::Color, uv).rgb;
	float4 around = 0;
	for (int x = -1; x <= 1; x += 2)
		around += TAP(uv, int2(x, 0));

	color += (color - around.rgb / 2) * Strenght;
	if (color > 1)
		color = lerp(color, 1.0);
	return color;
}

technique Mistakes
{
	pass
	{
		VertexShader = Cover;
		PixelShader = Sharpen;
	}
}
