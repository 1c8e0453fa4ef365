"""usage: eole_predict.py MODEL SOURCE OUTPUT

Does what `eole predict` does with a beam of 4. That command would also load Eole's converters.
"""

import sys

from eole.config.run import PredictConfig
from eole.inference_engine import InferenceEnginePY

if __name__ == "__main__":
    model, source, output = sys.argv[1:]
    config = PredictConfig(
        model_path=model, src=source, output=output, beam_size=4, self_attn_backend="pytorch"
    )
    InferenceEnginePY(config).infer_file()
